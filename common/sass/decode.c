#include "common/sass/decode.h"

#include "common/sass/control.h"
#include "common/sass/flow.h"

enum { AT_IS_DESCRIPTOR = 76 };

static const Opcode UNKNOWN_OPCODE = {.use = USE_WORK, .lacks_operands = true};

/* The N of a warpgroup's 64xNxK product. It goes in steps of 8. IGMMA uses every third code, and
 * above 32 goes in steps of 16. */
static unsigned warpgroup_columns(Sass sass) {
    enum { OP_IGMMA = 0x1f1, AT_COLUMNS = 53 };
    if (sass_opcode(sass) != OP_IGMMA) {
        return 8 * (sass_bits(sass, AT_COLUMNS, 5) + 1);
    }
    unsigned step = sass_bits(sass, AT_COLUMNS, 6) / 3;
    return step < 3 ? 8 * (step + 1) : 16 * (step - 1);
}

/* The registers in a SIZED operand. Each list is indexed by the word's code for the type. */
static unsigned sized_width(Sass sass, const Opcode *opcode, int arch) {
    switch (opcode->size_rule) {
    case SIZE_ACCESS: /* U8, S8, U16, S16, 32, 64, 128 */
        return (const uint8_t[]){1, 1, 1, 1, 1, 2, 4, 4}[sass_bits(sass, 73, 3)];
    case SIZE_ATOMIC: /* U32, S32, U64; then F32, F16x2, S64, F64, or from sm_90 on S64, 128 */
        return (const uint8_t[2][8]){{1, 1, 2, 1, 1, 2, 2, 1},
                                     {1, 1, 2, 2, 4, 1, 1, 1}}[arch >= 90][sass_bits(sass, 73, 3)];
    case SIZE_FLOAT_ATOMIC: /* F16 and BF16 in 2, 4 and 8; F32 in 1, 2 and 4, twice; F64 */
        return (const uint8_t[]){
            1, 2, 4, 1, 2, 4, 1, 2, 4, 1, 2, 4, 1, 2, 4, 2}[sass_bits(sass, 73, 4)];
    case SIZE_MATRICES:
        return 1U << sass_bits(sass, 72, 2);
    case SIZE_WARPGROUP: /* 64 N values over 128 threads; halves are packed in pairs */
        return warpgroup_columns(sass) / (strstr(opcode->name, ".F16") != NULL ? 4 : 2);
    default: /* 16x128b, 16x256b, or a shape of one register, times a power of two */
        return (sass_bits(sass, 87, 1) ? 1 : (const uint8_t[]){2, 4, 1, 1}[sass_bits(sass, 81, 2)])
               << sass_bits(sass, 83, 3);
    }
}

typedef struct {
    Sass sass;
    int arch;
    Instruction *instruction;
} Decoder;

static inline Operand *add(const Decoder *decoder, const Field *field, OperandKind kind,
                           int64_t number) {
    Instruction *instruction = decoder->instruction;
    Operand *operand = &instruction->operands[instruction->operand_count++];
    *operand = (Operand){.number = number,
                         .kind = kind,
                         .width = 1,
                         .slot = field->slot,
                         .address = field->flags / FIELD_ADDRESS & 3,
                         .written = field->flags & FIELD_WRITTEN};
    return operand;
}

static unsigned width_of(const Decoder *decoder, const Field *field) {
    static const uint8_t AT_IS_ONE[] = {[SLOT_A] = 82, [SLOT_B] = 88, [SLOT_C] = 85};
    if (field->size == PAIR_OR_ONE) {
        return sass_bits(decoder->sass, AT_IS_ONE[field->slot], 1) ? 1 : 2;
    }
    return field->size != SIZED
               ? field->size
               : sized_width(decoder->sass, decoder->instruction->opcode, decoder->arch);
}

static void read_signs(const Decoder *decoder, unsigned at, Operand *operand) {
    Sass sass = decoder->sass;
    SignBits bits = opcode_sign_bits(decoder->instruction->opcode, sass, at, operand->slot);
    operand->negated = bits.negation != 0 && sass_bits(sass, bits.negation, 1);
    operand->absolute = bits.absolute != 0 && sass_bits(sass, bits.absolute, 1);
}

static Operand *add_register(const Decoder *decoder, const Field *field, unsigned at,
                             bool uniform) {
    bool narrow = uniform && decoder->arch < WIDE_UNIFORM_ARCH;
    unsigned number = sass_bits(decoder->sass, at, narrow ? 6 : 8);
    number = narrow && number == NARROW_UNIFORM_ZERO ? ZERO_REGISTER : number;
    Operand *operand = add(decoder, field, uniform ? OPERAND_UNIFORM : OPERAND_REGISTER, number);
    unsigned width = width_of(decoder, field);
    unsigned room = number < ZERO_REGISTER ? ZERO_REGISTER - number : 1;
    operand->width = width < room ? width : room;
    read_signs(decoder, at, operand);
    return operand;
}

static void add_predicate(const Decoder *decoder, const Field *field, bool uniform) {
    unsigned number = sass_bits(decoder->sass, field->at, 3);
    number = field->flags & FIELD_INVERTED ? TRUE_PREDICATE - number : number;
    bool negated = !(field->flags & FIELD_WRITTEN) && sass_bits(decoder->sass, field->at + 3, 1);
    if (!(field->flags & FIELD_OPTIONAL) || number != TRUE_PREDICATE || negated) {
        add(decoder, field, uniform ? OPERAND_UNIFORM_PREDICATE : OPERAND_PREDICATE, number)
            ->negated = negated;
    }
}

static void add_by_form(const Decoder *decoder, const Field *field, bool uniform) {
    Sass sass = decoder->sass;
    Field placed = field_in_form(*field, sass_form(sass));
    if (placed.kind == FIELD_NUMBER) {
        add(decoder, field, OPERAND_IMMEDIATE, (int64_t)sass_bits(sass, placed.at, placed.size));
    } else if (placed.kind == FIELD_CONSTANT_BANK) {
        Field part = {.slot = field->slot, .flags = FIELD_ADDRESS};
        int64_t bank = (int64_t)sass_bits(sass, placed.at, placed.size);
        read_signs(decoder, AT_B, add(decoder, &part, OPERAND_CONSTANT_BANK, bank));
        add(decoder, &part, OPERAND_IMMEDIATE, sass_signed_bits(sass, AT_CONSTANT_OFFSET, 16));
    } else {
        add_register(decoder, field, placed.at, uniform || placed.kind != FIELD_REGISTER);
    }
}

static void add_base(const Decoder *decoder, const Field *field) {
    if (sass_bits(decoder->sass, AT_HAS_BASE, 1)) {
        bool says_so = field->flags & FIELD_DESCRIPTOR ||
                       (field->size == 2 && sass_bits(decoder->sass, AT_IS_DESCRIPTOR, 1));
        add_register(decoder, field, field->at, true)->is_descriptor =
            says_so && decoder->arch >= DESCRIPTOR_ARCH;
    }
}

static void add_number(const Decoder *decoder, const Field *field, OperandKind kind) {
    int64_t number = field->kind == FIELD_SIGNED_NUMBER
                         ? sass_signed_bits(decoder->sass, field->at, field->size)
                         : (int64_t)sass_bits(decoder->sass, field->at, field->size);
    if (number != 0 || !(field->flags & FIELD_OPTIONAL)) {
        add(decoder, field, kind, number);
    }
}

static void add_field(const Decoder *decoder, const Field *field, bool uniform) {
    switch (field->kind) {
    case FIELD_REGISTER:
    case FIELD_UNIFORM_REGISTER:
        add_register(decoder, field, field->at, uniform || field->kind != FIELD_REGISTER);
        break;
    case FIELD_PREDICATE:
    case FIELD_UNIFORM_PREDICATE:
        add_predicate(decoder, field, uniform || field->kind != FIELD_PREDICATE);
        break;
    case FIELD_BY_FORM:
        add_by_form(decoder, field, uniform);
        break;
    case FIELD_BASE:
        add_base(decoder, field);
        break;
    case FIELD_ALL_PREDICATES:
        add(decoder, field, uniform ? OPERAND_UNIFORM_PREDICATE : OPERAND_PREDICATE, 0)->width =
            TRUE_PREDICATE;
        break;
    case FIELD_SPECIAL:
        add_number(decoder, field, OPERAND_SPECIAL);
        break;
    case FIELD_CONSTANT_BANK:
        add_number(decoder, field, OPERAND_CONSTANT_BANK);
        break;
    case FIELD_TARGET:
        add(decoder, field, OPERAND_TARGET, sass_distance(decoder->sass, decoder->arch));
        break;
    default:
        add_number(decoder, field, OPERAND_IMMEDIATE);
    }
}

static void mark_reuse(Instruction *instruction) {
    unsigned mask = sass_control(instruction->sass).reuse_mask;
    for (size_t i = 0; mask != 0 && i < instruction->operand_count; i++) {
        Operand *operand = &instruction->operands[i];
        operand->reused = operand->kind == OPERAND_REGISTER && operand->slot != SLOT_NONE &&
                          mask >> (operand->slot - SLOT_A) & 1;
    }
}

/* Only the fields that have all of `flags`. */
static void decode(Sass sass, int arch, unsigned flags, Instruction *instruction) {
    const Opcode *opcode = opcode_find(sass, arch);
    opcode = opcode != NULL ? opcode : &UNKNOWN_OPCODE;
    instruction->sass = sass;
    instruction->opcode = opcode;
    instruction->operand_count = 0;
    instruction->guard =
        (Operand){.number = (int64_t)sass_bits(sass, AT_GUARD, 3),
                  .kind = opcode->is_uniform ? OPERAND_UNIFORM_PREDICATE : OPERAND_PREDICATE,
                  .width = 1,
                  .negated = sass_bits(sass, AT_GUARD + 3, 1)};
    Decoder decoder = {sass, arch, instruction};
    for (size_t i = 0; i < MOST_FIELDS && opcode->fields[i].kind != FIELD_END; i++) {
        if ((opcode->fields[i].flags & flags) == flags) {
            add_field(&decoder, &opcode->fields[i], opcode->is_uniform);
        }
    }
}

/* `check` spends much of its time here. With the helpers inlined, the word stays in registers. */
__attribute__((flatten)) void sass_decode(Sass sass, int arch, Instruction *instruction) {
    decode(sass, arch, 0, instruction);
    mark_reuse(instruction);
}

__attribute__((flatten)) void sass_decode_results(Sass sass, int arch, Instruction *instruction) {
    decode(sass, arch, FIELD_WRITTEN, instruction);
}

/* What stands for the '#' in an opcode's name. */
static const char *size_text(Arena *arena, Sass sass, const Opcode *opcode) {
    if (opcode->size_rule == SIZE_WARPGROUP) {
        return arena_format(arena, "%u", warpgroup_columns(sass));
    }
    if (opcode->size_rule == SIZE_TENSOR_MEMORY) {
        unsigned repeats = 1U << sass_bits(sass, 83, 3);
        return repeats > 1 ? arena_format(arena, ".x%u", repeats) : "";
    }
    unsigned width = sized_width(sass, opcode, 0);
    unsigned shown = opcode->size_rule == SIZE_ACCESS ? 32 * width : width;
    return width > 1 ? arena_format(arena, ".%u", shown) : "";
}

const char *instruction_name(Arena *arena, const Instruction *instruction) {
    const char *name = instruction->opcode->name;
    if (name == NULL) {
        return arena_format(arena, "OP_%x%02x", (unsigned)sass_bits(instruction->sass, 8, 4),
                            (unsigned)sass_bits(instruction->sass, 0, 8));
    }
    const char *hole = strchr(name, '#');
    return hole == NULL
               ? name
               : arena_format(arena, "%.*s%s%s", (int)(hole - name), name,
                              size_text(arena, instruction->sass, instruction->opcode), hole + 1);
}

const Operand *instruction_source(const Instruction *instruction, Slot slot) {
    for (size_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i].slot == slot) {
            return &instruction->operands[i];
        }
    }
    return NULL;
}
