#include "collectd/sampling/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "support/alloc.h"
#include "support/cleanup.h"

#define MOST_RULES 100000
#define MOST_OPERATIONS 96
#define STACK_DEPTH 8
#define CFA (-1)

/* libdw runs a function's whole program for each question, so its answers are kept by address.
 * A rule is expressions in a row: that of the frame's address, then one for each saved register. */
struct operation {
    uint8_t atom;  /* 0 ends an expression */
    int8_t target; /* a register: the base of DW_OP_bregx, or what the end sets */
    int32_t number;
};

struct rule {
    enum step step;
    int return_register;
    size_t count;
    struct operation operations[];
};

struct cfi {
    Dwarf_CFI *frames;
    struct map rules;
    /* The linker's sorted table of functions: pairs of offsets from its header. */
    uint64_t table_base;
    const int32_t *table;
    size_t table_rows;
};

bool machine_read(const struct machine *machine, uint64_t address, uint64_t *word)
{
    uint64_t at = address - machine->stack_start;
    if (machine->stack_size < sizeof *word || at > machine->stack_size - sizeof *word)
        return false;
    memcpy(word, machine->stack + at, sizeof *word);
    return true;
}

static void find_table(struct cfi *cfi, Elf *elf)
{
    static const unsigned char usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                          DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const size_t header_size = 12;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME || segment.p_filesz < header_size)
            continue;
        const Elf_Data *data =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
        if (!data || memcmp(data->d_buf, usual, sizeof usual) != 0)
            continue;
        const int32_t *words = data->d_buf;
        size_t room = (segment.p_filesz - header_size) / (2 * sizeof *words);
        cfi->table_base = segment.p_vaddr;
        cfi->table = words + 3;
        cfi->table_rows = (uint32_t)words[2] <= room ? (uint32_t)words[2] : 0;
    }
}

struct cfi *cfi_create(Elf *elf)
{
    Dwarf_CFI *frames = dwarf_getcfi_elf(elf);
    if (!frames)
        return NULL;
    struct cfi *cfi = must_calloc(1, sizeof *cfi);
    cfi->frames = frames;
    find_table(cfi, elf);
    return cfi;
}

static void forget_rules(struct cfi *cfi)
{
    MAP_FOREACH (slot, &cfi->rules)
        free(slot->value);
    map_clear(&cfi->rules);
}

void cfi_destroy(struct cfi *cfi)
{
    if (!cfi)
        return;
    forget_rules(cfi);
    dwarf_cfi_end(cfi->frames);
    free(cfi);
}

uint64_t cfi_function_start(const struct cfi *cfi, uint64_t address)
{
    size_t low = 0, high = cfi->table_rows;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cfi->table_base + (uint64_t)cfi->table[2 * middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? cfi->table_base + (uint64_t)cfi->table[2 * (low - 1)] : 0;
}

static struct operation translate(const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return (struct operation){DW_OP_bregx, (int8_t)(op->atom - DW_OP_breg0),
                                  (int32_t)op->number};
    if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        return (struct operation){DW_OP_bregx,
                                  (int8_t)(op->number < REGISTERS ? op->number : REGISTERS),
                                  op->atom == DW_OP_bregx ? (int32_t)op->number2 : 0};
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return (struct operation){DW_OP_consts, 0, op->atom - DW_OP_lit0};
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return (struct operation){DW_OP_consts, 0, (int32_t)op->number};
    return (struct operation){op->atom, 0, (int32_t)op->number};
}

/* A register's expression tells where it is saved, unless it says otherwise. */
static bool add_expression(struct rule *rule, int target, const Dwarf_Op *ops, size_t count)
{
    if (count == 0 || rule->count + count + 2 > MOST_OPERATIONS)
        return false;
    unsigned last = ops[count - 1].atom;
    for (size_t i = 0; i < count - (last == DW_OP_stack_value); i++)
        rule->operations[rule->count++] = translate(&ops[i]);
    if (target != CFA && last != DW_OP_stack_value && last != DW_OP_regx)
        rule->operations[rule->count++] = (struct operation){.atom = DW_OP_deref};
    rule->operations[rule->count++] = (struct operation){.target = (int8_t)target};
    return true;
}

static enum step read_rule(Dwarf_Frame *frame, struct rule *rule)
{
    bool is_signal;
    Dwarf_Op room[3], *ops;
    size_t count;
    rule->return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (rule->return_register < 0 || rule->return_register >= REGISTERS ||
        dwarf_frame_cfa(frame, &ops, &count) != 0 || !add_expression(rule, CFA, ops, count))
        return STEP_FAILED;
    for (int number = REGISTERS - 1; number >= 0; number--) {
        if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
            continue;
        if (number == rule->return_register && count == 0 && ops)
            return STEP_OUTERMOST;
        add_expression(rule, number, ops, count);
    }
    return is_signal ? STEP_INTERRUPTED : STEP_CALLER;
}

static const struct rule *rule_at(struct cfi *cfi, uint64_t address)
{
    const struct rule *known = map_get(&cfi->rules, address);
    if (known)
        return known;
    if (cfi->rules.count >= MOST_RULES)
        forget_rules(cfi);
    AUTO_FREE struct rule *rule =
        must_calloc(1, sizeof *rule + MOST_OPERATIONS * sizeof *rule->operations);
    AUTO_FREE Dwarf_Frame *frame = NULL;
    bool found = dwarf_cfi_addrframe(cfi->frames, address, &frame) == 0;
    rule->step = found ? read_rule(frame, rule) : STEP_NO_RULE;
    return must_put(&cfi->rules, address,
                    must_copy(rule, sizeof *rule + rule->count * sizeof *rule->operations));
}

/* Those that compilers and linkers use: in the PLT, and where the stack is aligned afresh. */
static bool combine(unsigned atom, uint64_t *left, uint64_t right)
{
    if (atom == DW_OP_plus)
        *left += right;
    else if (atom == DW_OP_minus)
        *left -= right;
    else if (atom == DW_OP_and)
        *left &= right;
    else if (atom == DW_OP_shl)
        *left <<= right % 64;
    else if (atom == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else
        return false;
    return true;
}

/* Leaves *next at the expression's end. */
static bool evaluate(const struct operation **next, const struct machine *machine, uint64_t cfa,
                     uint64_t *value)
{
    uint64_t stack[STACK_DEPTH];
    size_t depth = 0;
    bool works = true;
    for (const struct operation *op; (op = *next)->atom; ++*next) {
        if (!(works = works && depth < STACK_DEPTH && op->target < REGISTERS))
            continue;
        if (op->atom == DW_OP_call_frame_cfa)
            stack[depth++] = cfa;
        else if (op->atom == DW_OP_bregx)
            stack[depth++] = machine->registers[op->target] + (uint64_t)op->number;
        else if (op->atom == DW_OP_consts)
            stack[depth++] = (uint64_t)op->number;
        else if (op->atom == DW_OP_plus_uconst && depth > 0)
            stack[depth - 1] += (uint64_t)op->number;
        else if (op->atom == DW_OP_deref && depth > 0)
            works = machine_read(machine, stack[depth - 1], &stack[depth - 1]);
        else if ((works = depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1])))
            depth--;
    }
    if (works && depth > 0)
        *value = stack[depth - 1];
    return works && depth > 0;
}

enum step cfi_step(struct cfi *cfi, uint64_t address, struct machine *machine)
{
    const struct rule *rule = rule_at(cfi, address);
    if (rule->step != STEP_CALLER && rule->step != STEP_INTERRUPTED)
        return rule->step;
    const struct operation *next = rule->operations;
    uint64_t cfa, caller[REGISTERS];
    if (!evaluate(&next, machine, 0, &cfa))
        return STEP_FAILED;
    memcpy(caller, machine->registers, sizeof caller);
    caller[REGISTER_SP] = cfa;
    /* In an epilogue the rules still name slots that were popped, and lie outside the copy. Those
     * registers have their values back already. */
    for (next++; next < rule->operations + rule->count; next++) {
        uint64_t value;
        if (evaluate(&next, machine, cfa, &value))
            caller[next->target] = value;
        else if (next->target == rule->return_register)
            return STEP_FAILED;
    }
    caller[REGISTER_PC] = caller[rule->return_register];
    memcpy(machine->registers, caller, sizeof caller);
    return rule->step;
}
