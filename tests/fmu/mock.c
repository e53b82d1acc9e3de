/* Another tool's FMU: the plain flag law as a wire, or a viscous damper, with the quirks that the -D flags give it.
 *
 * It holds its importer to the standard's order of calls, and resets its inputs as initialisation begins.
 *
 *   DAMPER      the force is `damping` times `velocity`
 *   ONLY=h      a step of any other length is an error
 *   LONGEST=h   a longer step is discarded
 *   ENDS=t      it ends the simulation at this time
 *   LATE        a step works out the force first, and then takes in the inputs
 *   STRICT=e    past this strain it warns, once asked to, and past twice that it fails
 *   PROGRAM     it needs resources/helper to be a program
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK, WARNING, DISCARD, ERROR };
enum { INSTANTIATED, INITIALISING, STEPPED, HAS_INPUTS, FAILED };
enum { ELONGATION, VELOCITY, TEMPERATURE, DIAMETER, LENGTH, DAMPING, FORCE, VARIABLES };

typedef struct {
    void (*logger)(void *, const char *, int, const char *, const char *, ...);
    void *allocate, *free, *finished, *environment;
} Callbacks;

typedef struct {
    int mode;
    double values[VARIABLES], time, transformed, next_force;
} State;

typedef struct {
    State state;
    const Callbacks *callbacks;
    const char *name;
    int warns, has_ended;
    double promised; /* no state from before this time will be restored */
} Mock;

#define LOG(status, ...) m->callbacks->logger(m->callbacks->environment, m->name, status, "log", __VA_ARGS__)
#define REQUIRE(condition, ...) if (!(condition)) return LOG(ERROR, __VA_ARGS__), ERROR

static double force(State *s) {
#ifdef DAMPER
    return s->values[DAMPING] * s->values[VELOCITY];
#endif
    double strain = fmax(s->values[ELONGATION] / s->values[LENGTH], 0);
    double onset = (425e6 + 6e6 * (s->values[TEMPERATURE] - 293.15)) / 45e9;
    s->transformed = fmin(fmax(s->transformed, strain - onset), fmax(strain - 0.4 * onset, 0));
    return (45e9 * strain - (45e9 - 1.8e9) * s->transformed) * M_PI / 4 * pow(s->values[DIAMETER], 2);
}

void *fmi2Instantiate(const char *name, int kind, const char *guid, const char *uri, const Callbacks *callbacks) {
#ifdef PROGRAM
    char helper[4096];
    snprintf(helper, sizeof helper, "%s/helper", uri + strlen("file://"));
    if (access(helper, X_OK)) return NULL;
#endif
    Mock *m = calloc(1, sizeof(Mock));
    m->callbacks = callbacks, m->name = name;
    m->state.values[DIAMETER] = 1e-3, m->state.values[LENGTH] = 0.1;
    return m;
}

void fmi2FreeInstance(Mock *m) { free(m); }
int fmi2SetupExperiment(Mock *m) { return OK; }
int fmi2Terminate(Mock *m) { return OK; }
int fmi2Reset(Mock *m) { return ERROR; }
int fmi2SetInteger(Mock *m) { return ERROR; }
int fmi2SetBoolean(Mock *m) { return ERROR; }
int fmi2SetString(Mock *m) { return ERROR; }
int fmi2GetBooleanStatus(Mock *m, int kind, int *value) { return *value = m->has_ended, OK; }

int fmi2SetDebugLogging(Mock *m, int on, size_t count, const char **categories) {
    while (count--) m->warns |= on && !strcmp(categories[count], "logStatusWarning");
    return OK;
}

int fmi2EnterInitializationMode(Mock *m) {
    State *s = &m->state;
    s->mode = INITIALISING, s->values[ELONGATION] = s->values[VELOCITY] = 0, s->values[TEMPERATURE] = 293.15;
    return OK;
}

int fmi2ExitInitializationMode(Mock *m) {
    m->state.mode = STEPPED, m->state.values[FORCE] = m->state.next_force = force(&m->state);
    return OK;
}

int fmi2SetReal(Mock *m, const unsigned *references, size_t count, const double *values) {
    State *s = &m->state;
    while (count--) {
        int is_input = references[count] <= TEMPERATURE;
        REQUIRE(is_input ? s->mode != INSTANTIATED && s->mode != FAILED : s->mode <= INITIALISING, "set out of order");
        s->values[references[count]] = values[count];
    }
    if (s->mode == STEPPED) s->mode = HAS_INPUTS;
    return OK;
}

int fmi2GetReal(Mock *m, const unsigned *references, size_t count, double *values) {
    REQUIRE(m->state.mode == INITIALISING || m->state.mode == STEPPED, "get out of order");
    while (count--) values[count] = m->state.values[references[count]];
    return OK;
}

int fmi2DoStep(Mock *m, double time, double step, int is_base) {
    State *s = &m->state;
    REQUIRE(s->mode == STEPPED || s->mode == HAS_INPUTS, "step out of order");
    REQUIRE(fabs(time - s->time) < 1e-6 * step, "the time is %g s, and not %g s", s->time, time);
    if (is_base) m->promised = s->time;
    s->mode = FAILED;
#ifdef ONLY
    REQUIRE(fabs(step / ONLY - 1) < 1e-6, "the step must be %g s, and is %g s", ONLY, step);
#endif
#ifdef LONGEST
    if (step > LONGEST) return DISCARD;
#endif
#ifdef ENDS
    if (time > ENDS) return m->has_ended = 1, DISCARD;
#endif
    s->mode = STEPPED, s->time = time + step;
#ifdef LATE
    s->values[FORCE] = s->next_force, s->next_force = force(s);
#else
    s->values[FORCE] = force(s);
#endif
#ifdef STRICT
    double strain = s->values[ELONGATION] / s->values[LENGTH];
    REQUIRE(strain < 2 * STRICT, "%s", "the wire has snapped");
    if (strain > STRICT && m->warns) LOG(WARNING, "#r0# is past %.1f %% of the %s at %g s", 100 * STRICT, "length", time);
#endif
    return OK;
}

int fmi2GetFMUstate(Mock *m, State **saved) {
    if (!*saved) *saved = malloc(sizeof(State));
    return **saved = m->state, OK;
}

int fmi2SetFMUstate(Mock *m, State *saved) {
    REQUIRE(saved->time >= m->promised, "that state was given up");
    return m->state = *saved, OK;
}

int fmi2FreeFMUstate(Mock *m, State **saved) { return free(*saved), *saved = NULL, OK; }
