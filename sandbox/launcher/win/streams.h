/* The launcher's side of the command's standard streams. The command gets only pipes: a handle to
 * the caller's own file or console would carry the caller's rights into the sandbox. */
#ifndef SANDBOX_LAUNCHER_WIN_STREAMS_H
#define SANDBOX_LAUNCHER_WIN_STREAMS_H

#include "sandbox/channel/win/pipe_relay.h"

typedef enum {
    STREAMS_PIPES,
    STREAMS_TERMINAL, /* only if streams_are_a_console */
    /* For trials, which leave our input and our console alone. The second shows no output. */
    STREAMS_TRIAL_PIPES,
    STREAMS_TRIAL_TERMINAL,
} StreamsKind;

typedef struct {
    /* The pipes are then those of terminal_host.h. */
    bool terminal;
    bool trial;
    const char *sought;        /* a text to look out for among the command's errors, or NULL */
    HANDLE ours[3], theirs[3]; /* the two ends of each pipe */
    PipeRelay *relays[3];
    COORD size;
    bool raw; /* the console has been changed from what follows */
    DWORD input_mode, output_mode;
    UINT code_page;
} Streams;

bool streams_are_a_console(void);

/* Makes the pipes. */
bool streams_open(Streams *streams, StreamsKind kind, Error *error);

/* Moves the command's ends into the process, says what they are called there, and starts to relay.
 */
bool streams_connect(Arena *arena, Streams *streams, HANDLE process, uint64_t handles[3],
                     Error *error);

/* Call often: tells the command's terminal of a new size. */
void streams_tick(Streams *streams);

/* Passes on the rest of the output, and restores the console. Call it after a failure too.
 * True if `sought` came by. */
bool streams_close(Streams *streams);

#endif
