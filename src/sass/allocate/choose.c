// Choosing registers. A value gets the one that its web wants if that is free; otherwise the lowest that meets as many
// of its wishes as can be met. Where no aligned run of registers is free, the cheapest one is cleared.
#include "sass/allocate/allocator.h"

#define EVEN_REGISTERS 0x5555555555555555U

enum { LIMIT_STEP = 8, BANK_OVER_GROUP = 4 };

static unsigned lowest(const SassRegisterSet *set) {
    for (unsigned word = 0; word < 4; word++)
        if (set->words[word]) return word * 64 + bits_trailing_zeros(set->words[word]);
    return SASS_NOWHERE;
}

// Each of these narrows the choice unless that would leave none.
static inline void prefer(SassRegisterSet *choice, const SassRegisterSet *better) {
    SassRegisterSet both;
    for (unsigned word = 0; word < 4; word++) both.words[word] = choice->words[word] & better->words[word];
    if (both.words[0] | both.words[1] | both.words[2] | both.words[3]) *choice = both;
}

static void prefer_pattern(SassRegisterSet *choice, uint64_t pattern) {
    prefer(choice, &(SassRegisterSet){{pattern, pattern, pattern, pattern}});
}

// The first registers of the aligned runs that lie within the set, or else outside it.
static inline SassRegisterSet runs(const SassRegisterSet *set, unsigned width, bool outside) {
    SassRegisterSet starts;
    for (unsigned word = 0; word < 4; word++) starts.words[word] = outside ? ~set->words[word] : set->words[word];
    if (width == 1) return starts;
    for (unsigned word = 0; word < 4; word++) starts.words[word] &= starts.words[word] >> 1 & EVEN_REGISTERS;
    if (width == 2) return starts;
    for (unsigned word = 0; word < 4; word++) starts.words[word] &= starts.words[word] >> 2 & 0x1111111111111111U;
    return starts;
}

static void prefer_outside(SassRegisterSet *choice, const SassRegisterSet *set, unsigned width) {
    SassRegisterSet better = runs(set, width, true);
    prefer(choice, &better);
}

// Leaves whole the runs of twice the width.
static void prefer_gaps(SassRegisterSet *choice, const SassRegisterSet *usable, unsigned width) {
    SassRegisterSet whole = runs(usable, 2 * width, false);
    for (unsigned word = 0; word < 4; word++) whole.words[word] = ~(whole.words[word] | whole.words[word] << width);
    prefer(choice, &whole);
}

static void prefer_from(SassRegisterSet *choice, unsigned first) {
    SassRegisterSet range;
    for (unsigned word = 0, base = 0; word < 4; word++, base += 64)
        range.words[word] = ~bits_mask(first > base ? first - base : 0);
    prefer(choice, &range);
}

static void want(SassFile *file, SassWeb *web, unsigned reg) {
    if (web->wanted == SASS_NOWHERE) web->wanted = reg;
    if (web->definitions_left) sass_include(&file->reserved, web->wanted);
}

void sass_occupy(SassAllocator *allocator, SassValue value, unsigned reg) {
    SassKind kind = sass_kind_of(allocator, value);
    SassFile *file = sass_file(allocator, kind);
    file->holders[reg] = value;
    sass_exclude(&file->free, reg);
    sass_exclude(&file->promised, reg);
    file->end = MAX(file->end, reg + 1);
    allocator->places[value] = reg;
    if (kind != SASS_REGISTER) return;
    allocator->distances[reg] = 0;
    SassPartner partner = allocator->partners[value];
    if (partner.value && partner.is_high == reg % 2 && allocator->places[partner.value] != (reg ^ 1))
        sass_include(&file->promised, reg ^ 1);
}

void sass_vacate(SassAllocator *allocator, SassValue value) {
    SassFile *file = sass_file(allocator, sass_kind_of(allocator, value));
    unsigned reg = allocator->places[value];
    file->holders[reg] = 0;
    sass_include(&file->free, reg);
    sass_exclude(&file->promised, reg ^ 1);
    allocator->places[value] = SASS_NOWHERE;
}

void sass_define_in(SassAllocator *allocator, SassValue value, unsigned reg) {
    sass_occupy(allocator, value, reg);
    SassFile *file = sass_file(allocator, sass_kind_of(allocator, value));
    SassWeb *web = sass_web(allocator, value);
    if (!--web->definitions_left && web->wanted != SASS_NOWHERE) sass_exclude(&file->reserved, web->wanted);
    sass_settle(allocator, value, reg);
}

void sass_settle(SassAllocator *allocator, SassValue value, unsigned reg) {
    SassFile *file = sass_file(allocator, sass_kind_of(allocator, value));
    SassWeb *web = sass_web(allocator, value);
    if (reg < web->floor) return;
    want(file, web, reg);
    if (!web->group || web->wanted != reg || (reg - web->group_index) % web->group->width) return;
    for (unsigned i = 0; i < web->group->width; i++) {
        SassWeb *mate = sass_web(allocator, web->group[i].value);
        unsigned place = reg - web->group_index + i;
        if (mate->group == web->group && place != SASS_STACK_POINTER && place < file->limit) want(file, mate, place);
    }
}

bool sass_grow(SassAllocator *allocator) {
    SassFile *file = sass_file(allocator, SASS_REGISTER);
    unsigned limit = MIN(file->limit + LIMIT_STEP, allocator->function->register_limit);
    if (limit == file->limit) return false;
    while (file->limit < limit) sass_include(&file->free, file->limit++);
    return true;
}

static bool is_run_free(const SassRegisterSet *usable, unsigned first, unsigned width) {
    return first < SASS_NOWHERE && first % width == 0 &&
           (~usable->words[first / 64] >> first % 64 & bits_mask(width)) == 0;
}

static uint32_t bank_weight(const SassWeb *web) {
    return MAX(web->rival_weight, (uint32_t)__builtin_abs(web->bank_votes));
}

// The bank, 0 or 1, that the web should avoid; or 2.
static unsigned rival_bank(const SassAllocator *allocator, const SassWeb *web) {
    if (bank_weight(web) > web->rival_weight) return web->bank_votes < 0;
    if (!web->rival) return 2;
    if (allocator->places[web->rival] != SASS_NOWHERE) return allocator->places[web->rival] % 2;
    unsigned wanted = sass_web(allocator, web->rival)->wanted;
    return wanted == SASS_NOWHERE ? 2 : wanted % 2;
}

static unsigned best_run(SassAllocator *allocator, SassFile *file, const SassRegisterSet *usable, unsigned width,
                         unsigned floor, unsigned avoided_bank) {
    SassRegisterSet choice = runs(usable, width, false);
    if (floor) prefer_from(&choice, floor);
    prefer_outside(&choice, &file->reserved, width);
    if (file != allocator->files) return lowest(&choice);
    prefer_outside(&choice, &file->promised, width);
    if (avoided_bank < 2) prefer_pattern(&choice, EVEN_REGISTERS << !avoided_bank);
    if (allocator->late_reads_until > allocator->position) {
        prefer_outside(&choice, &allocator->lately_read[0], width);
        prefer_outside(&choice, &allocator->lately_read[1], width);
    }
    unsigned first = lowest(&choice);
    if (width == 4 || first >= file->end || !sass_holds(usable, first ^ width)) return first;
    prefer_gaps(&choice, usable, width);
    return lowest(&choice) < file->end ? lowest(&choice) : first;
}

// The register that completes a group of which another member is in place.
static unsigned beside_mate(const SassAllocator *allocator, SassValue value) {
    const SassWeb *web = sass_web(allocator, value);
    for (unsigned i = 0; web->group && i < web->group->width; i++) {
        unsigned place = allocator->places[web->group[i].value];
        if (i != web->group_index && place != SASS_NOWHERE && place % web->group->width == i)
            return place - i + web->group_index;
    }
    return SASS_NOWHERE;
}

static SassRegisterSet usable_registers(const SassFile *file, bool is_result) {
    SassRegisterSet usable = file->free;
    for (unsigned word = 0; word < 4 && !is_result; word++) usable.words[word] &= ~file->pinned.words[word];
    return usable;
}

static bool prefers_bank(const SassWeb *web) { return bank_weight(web) / BANK_OVER_GROUP > web->group_weight; }

// A register with which half of a pair has its partner beside it, now or later.
static unsigned choose_half(SassAllocator *allocator, SassValue value, const SassRegisterSet *usable) {
    SassPartner partner = allocator->partners[value];
    const SassWeb *web = sass_web(allocator, value);
    SassFile *file = allocator->files;
    unsigned place = allocator->places[partner.value], wanted = web->wanted;
    if (prefers_bank(web)) return SASS_NOWHERE;
    if (place != SASS_NOWHERE && (place ^ 1) != allocator->places[value])
        return place % 2 != partner.is_high && place >= web->floor && is_run_free(usable, place ^ 1, 1) ? place ^ 1
                                                                                                        : SASS_NOWHERE;
    if (wanted >= web->floor && wanted % 2 == partner.is_high && is_run_free(usable, wanted, 1)) {
        SassValue neighbour = file->holders[wanted ^ 1];
        if (!neighbour || sass_web(allocator, neighbour) == sass_web(allocator, partner.value)) return wanted;
    }
    if (wanted == SASS_NOWHERE && web->group && web->group->width == 4) return SASS_NOWHERE;
    unsigned first = best_run(allocator, file, usable, 2, web->floor, 2);
    return first == SASS_NOWHERE ? first : first + partner.is_high;
}

// Makes room for the whole of a wider group that the values are part of.
static unsigned start_group(SassAllocator *allocator, const SassOperand *values, unsigned width,
                            const SassRegisterSet *usable, unsigned floor) {
    for (unsigned i = 0; i < width; i++) {
        const SassWeb *web = sass_web(allocator, values[i].value);
        if (!web->group || web->group->width <= width || (web->wanted != SASS_NOWHERE && web->wanted >= floor) ||
            web->group_index % width != i || (width == 1 && prefers_bank(web)))
            continue;
        unsigned first = best_run(allocator, allocator->files, usable, web->group->width, floor, 2);
        if (first != SASS_NOWHERE) return first + web->group_index - i;
    }
    return SASS_NOWHERE;
}

unsigned sass_choose_registers(SassAllocator *allocator, const SassOperand *values, unsigned width, bool is_result) {
    SassFile *file = sass_file(allocator, sass_kind_of(allocator, values->value));
    SassRegisterSet usable = usable_registers(file, is_result);
    bool is_half = width == 1 && file == allocator->files && allocator->partners[values->value].value;
    unsigned floor = 0, first = is_half ? choose_half(allocator, values->value, &usable) : SASS_NOWHERE;
    if (first != SASS_NOWHERE) return first;
    for (unsigned i = 0; i < width; i++) floor = MAX(floor, sass_web(allocator, values[i].value)->floor);
    for (unsigned i = 0; i < width; i++) {
        unsigned wanted = sass_web(allocator, values[i].value)->wanted;
        if (wanted != SASS_NOWHERE && wanted >= floor + i && is_run_free(&usable, wanted - i, width)) return wanted - i;
    }
    if (file != allocator->files) return best_run(allocator, file, &usable, width, floor, 2);
    unsigned beside = width == 1 ? beside_mate(allocator, values->value) : SASS_NOWHERE;
    if (beside >= floor && is_run_free(&usable, beside, 1) && !sass_holds(&file->reserved, beside)) return beside;
    first = start_group(allocator, values, width, &usable, floor);
    if (first != SASS_NOWHERE) return first;
    unsigned avoided_bank = width == 1 ? rival_bank(allocator, sass_web(allocator, values->value)) : 2;
    return best_run(allocator, file, &usable, width, floor, avoided_bank);
}

static void evict(SassAllocator *allocator, unsigned reg) {
    SassValue value = allocator->files->holders[reg];
    sass_store(allocator, value, reg);
    sass_vacate(allocator, value);
}

void sass_evict(SassAllocator *allocator, unsigned reg) {
    const SassFile *file = allocator->files;
    SassValue partner = allocator->partners[file->holders[reg]].value;
    bool is_pair = partner && file->holders[reg ^ 1] == partner && !sass_holds(&file->pinned, reg ^ 1) &&
                   sass_distance(allocator, partner) + 1 >= sass_distance(allocator, file->holders[reg]);
    evict(allocator, is_pair ? reg & ~1U : reg);
    if (is_pair) evict(allocator, reg | 1);
}

// Sees to it that so many general registers are free, wherever they are.
static void make_room(SassAllocator *allocator, unsigned count, bool is_result) {
    for (;;) {
        SassRegisterSet usable = usable_registers(allocator->files, is_result);
        if (sass_count_registers(&usable) >= count) return;
        if (sass_grow(allocator)) continue;
        unsigned victim = sass_find_victim(allocator);
        if (victim == SASS_NOWHERE) return;
        sass_evict(allocator, victim);
    }
}

// Moves a register's value to another that is not pinned, or spills whichever value is needed last.
static void move_away(SassAllocator *allocator, SassFile *file, unsigned reg) {
    SassValue value = file->holders[reg];
    SassOperand from = sass_placed(allocator, value, reg);
    unsigned to = sass_choose_registers(allocator, &from, 1, false);
    if (to == SASS_NOWHERE && sass_grow(allocator)) to = sass_choose_registers(allocator, &from, 1, false);
    if (to == SASS_NOWHERE) {
        to = sass_find_victim(allocator);
        if (to == SASS_NOWHERE || sass_distance(allocator, value) >= sass_distance(allocator, file->holders[to]))
            to = reg;
        evict(allocator, to);
        if (to == reg) return;
    }
    sass_add_move(allocator, sass_placed(allocator, value, to), from);
    sass_vacate(allocator, value);
    sass_occupy(allocator, value, to);
}

// The aligned run that takes the fewest moves to fill with `group`, or else to empty.
static unsigned cheapest_run(const SassFile *file, const SassOperand *group, unsigned width, bool is_result) {
    unsigned best = SASS_NOWHERE, best_cost = UINT32_MAX;
    for (unsigned first = 0; first + width <= file->limit; first += width) {
        unsigned cost = 0;
        for (unsigned reg = first; reg < first + width; reg++) {
            bool is_free = sass_holds(&file->free, reg);
            if (group && file->holders[reg] == group[reg - first].value) continue;
            bool is_taken = sass_holds(&file->pinned, reg) && !(is_result && is_free);
            cost += is_taken || (!is_free && !file->holders[reg])
                        ? 1000
                        : (group ? 4 : 0) + (is_free ? sass_holds(&file->reserved, reg) : 5);
        }
        if (cost < MIN(best_cost, 1000)) {
            best = first;
            best_cost = cost;
        }
    }
    return best;
}

static void clear_run(SassAllocator *allocator, SassFile *file, unsigned first, unsigned width,
                      const SassOperand *group) {
    ENSURE(allocator->function->context, first != SASS_NOWHERE);
    for (unsigned reg = first; reg < first + width; reg++) sass_include(&file->pinned, reg);
    for (unsigned i = 0; i < width; i++)
        if (file->holders[first + i] && !(group && file->holders[first + i] == group[i].value))
            move_away(allocator, file, first + i);
}

unsigned sass_take_registers(SassAllocator *allocator, const SassOperand *values, unsigned width, bool is_result) {
    unsigned first = sass_choose_registers(allocator, values, width, is_result);
    if (first != SASS_NOWHERE) return first;
    SassFile *file = sass_file(allocator, sass_kind_of(allocator, values->value));
    ENSURE(allocator->function->context, file == allocator->files);
    make_room(allocator, width, is_result);
    first = sass_choose_registers(allocator, values, width, is_result);
    if (first != SASS_NOWHERE) return first;
    do first = cheapest_run(file, NULL, width, is_result);
    while (first == SASS_NOWHERE && sass_grow(allocator));
    clear_run(allocator, file, first, width, NULL);
    return first;
}

// A run in which all the members that are in registers at all can stay, or a free one.
static unsigned easy_run(SassAllocator *allocator, SassFile *file, const SassOperand *group) {
    for (unsigned i = 0; i < group->width; i++) {
        unsigned place = allocator->places[group[i].value], first = place - i, fitting = 0;
        if (place == SASS_NOWHERE || place % group->width != i) continue;
        for (unsigned reg = first; reg < first + group->width; reg++)
            fitting += file->holders[reg] == group[reg - first].value ||
                       (sass_holds(&file->free, reg) && !sass_holds(&file->pinned, reg));
        if (fitting == group->width) return first;
    }
    return sass_choose_registers(allocator, group, group->width, false);
}

// A member moves for good if this is the group that it is meant for. Otherwise the instruction reads a copy.
unsigned sass_assemble(SassAllocator *allocator, const SassOperand *group) {
    SassFile *file = sass_file(allocator, group->kind);
    unsigned first = easy_run(allocator, file, group);
    if (first == SASS_NOWHERE) {
        unsigned missing = 0;
        for (unsigned i = 0; i < group->width; i++) missing += allocator->places[group[i].value] == SASS_NOWHERE;
        make_room(allocator, missing, false);
        if (missing) first = easy_run(allocator, file, group);
    }
    if (first == SASS_NOWHERE) first = cheapest_run(file, group, group->width, false);
    while (first == SASS_NOWHERE && sass_grow(allocator)) first = cheapest_run(file, group, group->width, false);
    clear_run(allocator, file, first, group->width, group);
    for (unsigned i = 0; i < group->width; i++) {
        SassValue value = group[i].value;
        unsigned place = allocator->places[value];
        if (place == first + i) continue;
        sass_add_move(allocator, sass_placed(allocator, value, first + i), sass_placed(allocator, value, place));
        const SassWeb *web = sass_web(allocator, value);
        bool stays = place != SASS_NOWHERE &&
                     (sass_holds(&file->pinned, place) || web->group != group || first + i < web->floor);
        file->end = MAX(file->end, first + i + 1);
        if (stays) continue;
        if (place != SASS_NOWHERE) sass_vacate(allocator, value);
        sass_occupy(allocator, value, first + i);
    }
    return first;
}
