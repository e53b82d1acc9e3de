/* An importer for Windows or Linux. Restores the state in state.bin, pulls the wire to an elongation, and prints the force.
 * Usage: host LIBRARY GUID URI ELONGATION. The URI is percent-encoded, so that it is plain ASCII. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#define HMODULE void *
#define LoadLibraryA(path) dlopen(path, RTLD_NOW)
#define GetProcAddress dlsym
#define FreeLibrary !dlclose
#endif

#define CALL(name, ...) ((int (*)())find(#name))(__VA_ARGS__)
#define MUST(name, ...) if (CALL(name, __VA_ARGS__)) return 1

static HMODULE library;

static void *find(const char *name) {
    void *function = GetProcAddress(library, name);
    if (!function) exit(2);
    return function;
}

static void logger(void *environment, const char *instance, int status, const char *category, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    puts("");
}

int main(int count, char **words) {
    static char bytes[4096];
    void *callbacks[] = {logger, calloc, free, NULL, NULL}, *state = NULL;
    const unsigned elongation = 0, force = 10;
    double value = atof(words[4]), time = 0, not_a_number = NAN;

    if (!(library = LoadLibraryA(words[1]))) return puts("the library does not load"), 3;
    void *wire = ((void *(*)())find("fmi2Instantiate"))("wire", 1, words[2], words[3], callbacks, 0, 0);
    size_t size = fread(bytes, 1, sizeof bytes, fopen("state.bin", "rb"));
    MUST(fmi2DeSerializeFMUstate, wire, bytes, size, &state);
    MUST(fmi2SetFMUstate, wire, state);
    MUST(fmi2GetRealStatus, wire, 2, &time);
    MUST(fmi2SetReal, wire, &elongation, (size_t)1, &value);
    MUST(fmi2DoStep, wire, time, 0.1, 1);
    MUST(fmi2GetReal, wire, &force, (size_t)1, &value);
    printf("%.17g\n", value);
    printf("status %d\n", CALL(fmi2SetReal, wire, &elongation, (size_t)1, &not_a_number));
    CALL(fmi2FreeInstance, wire);
    return !FreeLibrary(library);
}
