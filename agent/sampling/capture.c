#include "agent/sampling/capture.h"

#include <pthread.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/core/tables.h"
#include "proto/sample.h"

#define LEAST_PAGE 4096

static __thread struct {
    uintptr_t low, high;
    bool is_main;
} stack __attribute__((tls_model("initial-exec")));

void capture_enter_thread(void)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;
    stack.is_main = syscall(SYS_gettid) == getpid();
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
        stack.low = (uintptr_t)low;
        stack.high = stack.low + size;
    }
    pthread_attr_destroy(&attributes);
}

static void read_registers(const mcontext_t *machine, uint64_t registers[REGISTERS])
{
#if defined(__x86_64__)
    static const uint8_t places[REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                              REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < REGISTERS; i++)
        registers[i] = (uint64_t)machine->gregs[places[i]];
#elif defined(__aarch64__)
    for (int i = 0; i < REGISTER_SP; i++)
        registers[i] = machine->regs[i];
    registers[REGISTER_SP] = machine->sp;
    registers[REGISTER_PC] = machine->pc;
#else
    (void)machine, (void)registers;
#endif
}

/* Of a stack that the program made itself, as for a coroutine, only this page is sure to be there.
 * The copy is no memcpy, which a sanitizer would see reading between the program's variables. */
static uint32_t copy_stack(struct sample_slot *slot)
{
    uintptr_t sp = slot->registers[REGISTER_SP];
    uintptr_t end = stack.low <= sp && sp < stack.high ? stack.high : roundup(sp, LEAST_PAGE);
    size_t words = sp % sizeof(uint64_t) ? 0 : MIN(end - sp, sizeof slot->stack) / sizeof(uint64_t);
    for (size_t i = 0; i < words; i++)
        slot->stack[i] = ((const volatile uint64_t *)sp)[i];
    return (uint32_t)(words * sizeof(uint64_t));
}

void capture_sample(const void *context, uint64_t weight)
{
    struct sample_area *area = tables_row(ARENA_SAMPLES, 0);
    size_t count = sample_slots_in(tables.header->tables[ARENA_SAMPLES].capacity);
    if (count == 0 || !context)
        return;
    uint64_t number = __atomic_add_fetch(&area->taken, 1, __ATOMIC_RELAXED);
    struct sample_slot *slot = &area->slots[number % count];
    store_relaxed(&slot->number, 0);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    slot->weight = weight;
    slot->is_main_thread = stack.is_main;
    read_registers(&((const ucontext_t *)context)->uc_mcontext, slot->registers);
    slot->stack_size = copy_stack(slot);
    store_release(&slot->number, number);
}

void capture_note(const char *text)
{
    char *note = ((struct sample_area *)tables_row(ARENA_SAMPLES, 0))->note;
    if (load_acquire(&note[0]))
        return;
    for (size_t i = 1; text[i] && i < SAMPLE_NOTE_LIMIT - 1; i++)
        note[i] = text[i];
    store_release(&note[0], text[0]);
}
