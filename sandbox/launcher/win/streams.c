#include "sandbox/launcher/win/streams.h"

#include "common/win/console.h"
#include "sandbox/channel/win/channel_pipe.h"

enum { INPUT_STREAM, OUTPUT_STREAM, ERROR_STREAM, STREAMS };

static HANDLE own_stream(size_t index)
{
    static const DWORD names[STREAMS] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE stream = GetStdHandle(names[index]);
    return stream == INVALID_HANDLE_VALUE ? NULL : stream;
}

/* After 2>&1, two pipes would lose the order of the lines. */
static bool outputs_are_one(void)
{
    return system_same_object(own_stream(OUTPUT_STREAM), own_stream(ERROR_STREAM));
}

bool streams_are_a_console(void)
{
    DWORD mode = 0;
    for (size_t i = 0; i < STREAMS; i++)
        if (!GetConsoleMode(own_stream(i), &mode))
            return false;
    return true;
}

bool streams_open(Streams *streams, StreamsKind kind, Error *error)
{
    *streams = (Streams){.terminal = kind == STREAMS_TERMINAL || kind == STREAMS_TRIAL_TERMINAL,
                         .trial = kind >= STREAMS_TRIAL_PIPES};
    size_t pipes = !streams->terminal && outputs_are_one() ? ERROR_STREAM : STREAMS;
    for (size_t i = 0; i < pipes; i++) {
        HANDLE *ours = &streams->ours[i], *theirs = &streams->theirs[i];
        bool they_read = i == INPUT_STREAM || (i == ERROR_STREAM && streams->terminal);
        if (!CreatePipe(they_read ? theirs : ours, they_read ? ours : theirs, NULL,
                        PIPE_RELAY_BYTES))
            return system_error(error, "make", "the command's streams");
    }
    return true;
}

/* Keys, Ctrl-C among them, then pass as bytes to the command's own console, which interprets them.
 */
static void make_console_raw(Streams *streams)
{
    streams->raw = true;
    GetConsoleMode(own_stream(INPUT_STREAM), &streams->input_mode);
    GetConsoleMode(own_stream(OUTPUT_STREAM), &streams->output_mode);
    streams->code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleMode(own_stream(INPUT_STREAM), ENABLE_VIRTUAL_TERMINAL_INPUT);
    SetConsoleMode(own_stream(OUTPUT_STREAM), streams->output_mode | ENABLE_PROCESSED_OUTPUT |
                                                  ENABLE_VIRTUAL_TERMINAL_PROCESSING |
                                                  DISABLE_NEWLINE_AUTO_RETURN);
}

static HANDLE take(HANDLE *handle)
{
    HANDLE taken = *handle;
    *handle = NULL;
    return taken;
}

static bool start_relays(Arena *arena, Streams *streams, Error *error)
{
    size_t errors =
        streams->terminal || !streams->ours[ERROR_STREAM] ? OUTPUT_STREAM : ERROR_STREAM;
    for (size_t i = OUTPUT_STREAM; i <= errors; i++) {
        HANDLE to = streams->trial && streams->terminal ? NULL : own_stream(i);
        streams->relays[i] = pipe_relay_output(arena, take(&streams->ours[i]), to,
                                               i == errors ? streams->sought : NULL, error);
        if (!streams->relays[i])
            return false;
    }
    if (!streams->trial)
        return pipe_relay_input(arena, own_stream(INPUT_STREAM), streams->terminal,
                                take(&streams->ours[INPUT_STREAM]), error);
    if (!streams->terminal) /* which would end with its input */
        system_close(&streams->ours[INPUT_STREAM]);
    return true;
}

bool streams_connect(Arena *arena, Streams *streams, HANDLE process, uint64_t handles[3],
                     Error *error)
{
    for (size_t i = 0; i < STREAMS; i++) {
        HANDLE here = streams->theirs[streams->theirs[i] ? i : OUTPUT_STREAM], there = NULL;
        if (!DuplicateHandle(GetCurrentProcess(), here, process, &there, 0, FALSE,
                             DUPLICATE_SAME_ACCESS))
            return system_error(error, "hand over", "the command's streams");
        handles[i] = (uintptr_t)there;
    }
    for (size_t i = 0; i < STREAMS; i++)
        system_close(&streams->theirs[i]);
    if (streams->terminal && !streams->trial)
        make_console_raw(streams);
    streams_tick(streams);
    return start_relays(arena, streams, error);
}

void streams_tick(Streams *streams)
{
    if (!streams->terminal)
        return;
    CONSOLE_SCREEN_BUFFER_INFO screen = {.srWindow = {.Right = 79, .Bottom = 24}};
    if (!streams->trial)
        GetConsoleScreenBufferInfo(own_stream(OUTPUT_STREAM), &screen);
    COORD size = {(SHORT)(screen.srWindow.Right - screen.srWindow.Left + 1),
                  (SHORT)(screen.srWindow.Bottom - screen.srWindow.Top + 1)};
    if (size.X == streams->size.X && size.Y == streams->size.Y)
        return;
    streams->size = size;
    ChannelMessage resize = {.kind = MESSAGE_RESIZE,
                             .columns = (USHORT)size.X,
                             .rows = (USHORT)size.Y,
                             .cursor_row = (USHORT)screen.dwCursorPosition.Y};
    channel_send(streams->ours[ERROR_STREAM], &resize, error_ignored());
}

bool streams_close(Streams *streams)
{
    bool found = false;
    for (size_t i = 0; i < STREAMS; i++) {
        system_close(&streams->theirs[i]);
        system_close(&streams->ours[i]);
        found |= pipe_relay_drain(streams->relays[i]);
    }
    if (streams->raw) {
        /* A pseudoconsole asks for Win32 key records and focus events. One that was ended has not
         * taken that back, and the shell would be sent them. */
        console_out("\x1b[?9001l\x1b[?1004l");
        SetConsoleMode(own_stream(INPUT_STREAM), streams->input_mode);
        SetConsoleMode(own_stream(OUTPUT_STREAM), streams->output_mode);
        SetConsoleOutputCP(streams->code_page);
    }
    *streams = (Streams){0};
    return found;
}
