/* Lets a Modelica component call the library of a wire's FMU, through FMI 2.0 for model exchange. */
#ifndef SMA_WIRE_H
#define SMA_WIRE_H

#include <stdarg.h>
#include <stdlib.h>

#include "ModelicaUtilities.h"

enum { SMA_ELONGATION = 0, SMA_TEMPERATURE = 1 }; /* value references */

typedef struct {
    void (*logger)(void *, const char *, int, const char *, const char *, ...);
    void *unused[4];
} SmaCallbacks;

typedef struct {
    int flags[5];
    double next_time;
} SmaEventInfo;

void *fmi2Instantiate(const char *, int, const char *, const char *, const SmaCallbacks *, int, int);
void fmi2FreeInstance(void *);
int fmi2SetupExperiment(void *, int, double, double, int, double);
int fmi2EnterInitializationMode(void *);
int fmi2ExitInitializationMode(void *);
int fmi2EnterEventMode(void *);
int fmi2NewDiscreteStates(void *, SmaEventInfo *);
int fmi2EnterContinuousTimeMode(void *);
int fmi2SetTime(void *, double);
int fmi2SetReal(void *, const unsigned *, size_t, const double *);
int fmi2GetReal(void *, const unsigned *, size_t, double *);

typedef struct {
    void *fmu;
    int has_started;
} SmaWire;

static void sma_log(void *environment, const char *name, int status, const char *category, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ModelicaVFormatMessage(format, arguments);
    va_end(arguments);
}

static void sma_check(int status) {
    if (status != 0) ModelicaError("the wire's FMU refused a call, for the reason above");
}

static void sma_set(SmaWire *wire, unsigned reference, double value) {
    sma_check(fmi2SetReal(wire->fmu, &reference, 1, &value));
}

static void sma_end_event(SmaWire *wire) {
    SmaEventInfo info;
    sma_check(fmi2NewDiscreteStates(wire->fmu, &info));
    sma_check(fmi2EnterContinuousTimeMode(wire->fmu));
}

/* The FMU starts at the first call, which tells the time and the air. */
static void sma_move(SmaWire *wire, double time, double elongation, double temperature) {
    if (!wire->has_started) {
        sma_check(fmi2SetupExperiment(wire->fmu, 0, 0, time, 0, 0));
        sma_check(fmi2EnterInitializationMode(wire->fmu));
        sma_set(wire, SMA_TEMPERATURE, temperature);
        sma_check(fmi2ExitInitializationMode(wire->fmu));
        sma_end_event(wire);
        wire->has_started = 1;
    }
    sma_check(fmi2SetTime(wire->fmu, time));
    sma_set(wire, SMA_ELONGATION, elongation);
    sma_set(wire, SMA_TEMPERATURE, temperature);
}

static void *sma_wire_new(const char *guid, const char *law, const int *references, const double *values, size_t count) {
    static const SmaCallbacks callbacks = {sma_log, {NULL}};
    size_t i;
    SmaWire *wire = (SmaWire *)calloc(1, sizeof(SmaWire));
    if (!wire) ModelicaError("there is no memory for a wire");
    wire->fmu = fmi2Instantiate("wire", 0, guid, law, &callbacks, 0, 0);
    sma_check(wire->fmu == NULL);
    for (i = 0; i < count; i++) sma_set(wire, (unsigned)references[i], values[i]);
    return wire;
}

static void sma_wire_free(void *wire) {
    fmi2FreeInstance(((SmaWire *)wire)->fmu);
    free(wire);
}

static double sma_wire_read(void *wire, double time, double elongation, double temperature, int output) {
    unsigned reference = (unsigned)output;
    double value = 0;
    sma_move((SmaWire *)wire, time, elongation, temperature);
    sma_check(fmi2GetReal(((SmaWire *)wire)->fmu, &reference, 1, &value));
    return value;
}

static void sma_wire_keep(void *wire, double time, double elongation, double temperature) {
    sma_move((SmaWire *)wire, time, elongation, temperature);
    sma_check(fmi2EnterEventMode(((SmaWire *)wire)->fmu));
    sma_end_event((SmaWire *)wire);
}

#endif
