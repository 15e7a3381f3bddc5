#include "cli/perfq/live/terminal.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>

#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"
#include "support/cleanup.h"
#include "support/text.h"

#define USUAL_HEIGHT 24

/* The other screen, with no cursor and no wrapping of lines; and back. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[0m\033[?7h\033[?25h\033[?1049l"
#define ERASE_LINE "\033[2K"

static struct {
    int signals;
    sigset_t mask_before;
    bool has_screen, has_keys;
    struct termios settings;
    char keys[64];
    size_t key_count;
    FILE *real_stdout;
    char *frame;
    size_t frame_size;
} terminal = {.signals = -1};

bool terminal_can_draw(void)
{
    const char *kind = text_from_environment("TERM");
    pid_t foreground = tcgetpgrp(STDOUT_FILENO);
    return isatty(STDOUT_FILENO) && kind && strcmp(kind, "dumb") != 0 &&
           (foreground < 0 || foreground == getpgrp());
}

static void enter_screen(void)
{
    terminal.has_keys = tcgetattr(STDIN_FILENO, &terminal.settings) == 0;
    struct termios raw = terminal.settings;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    if (terminal.has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    fputs(ENTER_SCREEN, stdout);
}

static void leave_screen(void)
{
    if (!terminal.has_screen)
        return;
    if (terminal.real_stdout) /* perfq is ending for lack of memory, in mid-frame */
        stdout = TAKE(terminal.real_stdout);
    fputs(LEAVE_SCREEN, stdout);
    fflush(stdout);
    if (terminal.has_keys)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal.settings);
}

void terminal_open(bool takes_screen)
{
    sigset_t signals;
    sigemptyset(&signals);
    static const int wanted[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP};
    for (size_t i = 0; i < LENGTH(wanted); i++) {
        struct sigaction action;
        if (sigaction(wanted[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, wanted[i]);
    }
    terminal.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (terminal.signals >= 0)
        sigprocmask(SIG_BLOCK, &signals, &terminal.mask_before);
    if ((terminal.has_screen = takes_screen)) {
        enter_screen();
        atexit(leave_screen);
    }
}

void terminal_close(void)
{
    leave_screen();
    terminal.has_screen = terminal.has_keys = false;
    struct signalfd_siginfo unheard;
    while (read(terminal.signals, &unheard, sizeof unheard) > 0)
        continue;
    if (terminal.signals >= 0) {
        close(take_fd(&terminal.signals));
        sigprocmask(SIG_SETMASK, &terminal.mask_before, NULL);
    }
}

static int take_signal(void)
{
    struct signalfd_siginfo info;
    if (read(terminal.signals, &info, sizeof info) != sizeof info)
        return EVENT_TIMEOUT;
    if (info.ssi_signo == SIGTSTP) {
        leave_screen();
        raise(SIGSTOP);
        if (terminal.has_screen)
            enter_screen();
    } else if (info.ssi_signo != SIGWINCH) {
        return EVENT_QUIT;
    }
    output_open();
    return EVENT_REDRAW;
}

static int take_key(void)
{
    static const struct {
        const char *bytes;
        int event;
    } keys[] = {
        {"\033[A", EVENT_UP},
        {"\033OA", EVENT_UP},
        {"k", EVENT_UP},
        {"\033[B", EVENT_DOWN},
        {"\033OB", EVENT_DOWN},
        {"j", EVENT_DOWN},
        {"\033[5~", EVENT_PAGE_UP},
        {"\033[6~", EVENT_PAGE_DOWN},
        {" ", EVENT_PAGE_DOWN},
        {"q", EVENT_QUIT},
        {"Q", EVENT_QUIT},
    };
    /* The rest of a sequence that we do not know must not pass for letters. */
    size_t length = terminal.keys[0] == '\033' ? terminal.key_count : 1;
    int event = (unsigned char)terminal.keys[0];
    for (size_t i = 0; i < LENGTH(keys); i++) {
        size_t size = strlen(keys[i].bytes);
        if (size <= terminal.key_count && memcmp(terminal.keys, keys[i].bytes, size) == 0) {
            length = size;
            event = keys[i].event;
        }
    }
    memmove(terminal.keys, terminal.keys + length, terminal.key_count -= length);
    return event;
}

int terminal_wait(int timeout_ms)
{
    if (terminal.key_count)
        return take_key();
    struct pollfd sources[] = {
        {terminal.signals, POLLIN, 0},
        {terminal.has_keys ? STDIN_FILENO : -1, POLLIN, 0},
        {STDOUT_FILENO, 0, 0},
    };
    if (poll(sources, LENGTH(sources), timeout_ms) <= 0)
        return EVENT_TIMEOUT;
    if (sources[0].revents)
        return take_signal();
    if (sources[2].revents) /* the reader has left */
        return EVENT_QUIT;
    ssize_t count = read(STDIN_FILENO, terminal.keys, sizeof terminal.keys);
    terminal.key_count = count > 0 ? (size_t)count : 0;
    return count > 0 ? take_key() : EVENT_QUIT;
}

int terminal_height(void)
{
    struct winsize window;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row ? window.ws_row
                                                                           : USUAL_HEIGHT;
}

/* The renderer prints to stdout, which the C library lets a program replace. */
void terminal_begin_frame(void)
{
    FILE *frame = open_memstream(&terminal.frame, &terminal.frame_size);
    if (frame) {
        terminal.real_stdout = stdout;
        stdout = frame;
    }
}

void terminal_end_frame(const char *footer)
{
    if (!terminal.real_stdout)
        return;
    fclose(stdout);
    stdout = TAKE(terminal.real_stdout);
    int height = terminal_height();
    const char *rest = terminal.frame;
    for (int row = 1; row < height; row++) {
        size_t length = strcspn(rest, "\n");
        printf("\033[%dH" ERASE_LINE "%.*s", row, (int)length, rest);
        rest += length + (rest[length] != '\0');
    }
    printf("\033[%dH" ERASE_LINE, height);
    output_style(STYLE_DIM);
    printf("%.*s", (int)utf8_prefix(footer, output_width()), footer);
    output_style(STYLE_PLAIN);
    fflush(stdout);
    free(TAKE(terminal.frame));
}
