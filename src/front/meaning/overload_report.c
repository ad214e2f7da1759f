// Explains a failed overload resolution: each candidate, and why it could not be used.
#include "front/front.h"
#include "front/meaning/overload.h"

enum { CANDIDATES_SHOWN = 12 };

static const char *describe_argument(Front *front, const Expr *argument) {
    if (argument->type->kind == TYPE_BRACES) return "{...}";
    return front_type_name(front, argument->type);
}

static const char *describe_arguments(Front *front, ExprList arguments) {
    Text text = {.arena = &front->context->arena};
    text_add_char(&text, '(');
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (i) text_add(&text, ", ");
        text_add(&text, describe_argument(front, arguments.items[i]));
    }
    text_add_char(&text, ')');
    return text_string(&text);
}

static void note_argument(const Overloads *set, const Candidate *candidate, uint32_t first) {
    Front *front = set->front;
    Decl *function = decl_entity(candidate->function);
    const Expr *argument = set->arguments.items[candidate->failed_index];
    if (candidate->failed_index < first) {
        front_note(front, function->location, "candidate %F cannot be called on an %s of type %T", function,
                   argument->category == VALUE_LVALUE ? "lvalue" : "rvalue", argument->type);
        return;
    }
    uint32_t index = candidate->failed_index - first;
    Type *parameter = function->type->parameters[MIN(index, function->type->parameter_count - 1)];
    const char *given = describe_argument(front, argument);
    if (candidate->failure == CANDIDATE_MISMATCH)
        front_note(front, function->location, "candidate %F: cannot deduce %T from argument %u, of type '%s'", function,
                   parameter, index + 1, given);
    else if (type_is_reference(parameter) && parameter->base == argument->type)
        front_note(front, function->location, "candidate %F needs an %s for argument %u", function,
                   parameter->kind == TYPE_LVALUE_REFERENCE ? "lvalue" : "rvalue", index + 1);
    else
        front_note(front, function->location, "candidate %F: no conversion from '%s' to %T for argument %u", function,
                   given, parameter, index + 1);
}

static void note_candidate(const Overloads *set, const Candidate *candidate) {
    Front *front = set->front;
    Decl *function = decl_entity(candidate->function);
    SourceLocation location = function->location;
    uint32_t first = set->mode == OVERLOAD_MEMBER || (set->mode == OVERLOAD_OPERATOR && decl_is_member(function));
    switch ((CandidateFailure)candidate->failure) {
    case CANDIDATE_TOO_FEW:
    case CANDIDATE_TOO_MANY:
        front_note(front, location, "candidate %F takes %s arguments than the %u given", function,
                   candidate->failure == CANDIDATE_TOO_FEW ? "more" : "fewer", set->arguments.count - first);
        break;
    case CANDIDATE_BAD_ARGUMENT:
    case CANDIDATE_MISMATCH: note_argument(set, candidate, first); break;
    case CANDIDATE_BAD_EXPLICIT_ARGUMENTS:
        front_note(front, location, "candidate %F does not take these template arguments", function);
        break;
    case CANDIDATE_NOT_DEDUCED:
        front_note(front, location, "candidate %F: cannot deduce its template parameter %N", function,
                   candidate->found->generic.parameters->list.items[candidate->failed_index]->name);
        break;
    case CANDIDATE_SUBSTITUTION: front_note(front, location, "candidate %F: substitution failed", function); break;
    case CANDIDATE_CONSTRAINTS:
        front_note(front, location, "candidate %F: its constraints do not hold", function);
        break;
    case CANDIDATE_EXPLICIT: front_note(front, location, "candidate %F is explicit", function); break;
    default: front_note(front, location, "candidate %F", function); break;
    }
}

// After the caller's error.
static void overloads_note_candidates(Overloads *set) {
    if (set->front->trap) return;
    uint32_t count = 0;
    array_for_each (candidate, &set->candidates) {
        if (candidate->failure == CANDIDATE_EXCLUDED || (set->is_ambiguous && candidate->failure)) continue;
        if (candidate->is_reversed && candidate->failure) continue;
        if (++count > CANDIDATES_SHOWN) continue;
        if (candidate->found)
            note_candidate(set, candidate);
        else if (set->is_ambiguous)
            front_note(set->front, set->location, "candidate: the built-in operator on %T", candidate->operands[0]);
    }
    if (count > CANDIDATES_SHOWN)
        front_note(set->front, set->location, "and %u more candidates", count - CANDIDATES_SHOWN);
}

Expr *overloads_report(Overloads *set, const char *what, Name name) {
    Front *front = set->front;
    if (front->trap) {
        front_fail(front);
        return expr_error(front);
    }
    uint32_t first = set->mode == OVERLOAD_MEMBER;
    const Candidate *only = set->candidates.count == 1 ? set->candidates.items : NULL;
    if (first && only && only->failure == CANDIDATE_BAD_ARGUMENT && !only->failed_index &&
        type_is_const(set->arguments.items[0]->type)) {
        front_error(front, set->location, "the member function %N is not const, but its object has type %T", name,
                    set->arguments.items[0]->type);
        front_note(front, only->found->location, "it is declared here");
        return expr_error(front);
    }
    const char *arguments =
        describe_arguments(front, (ExprList){set->arguments.items + first, set->arguments.count - first});
    front_error(front, set->location,
                set->is_ambiguous ? "more than one %s %N matches the arguments %s"
                                  : "no %s %N matches the arguments %s",
                what, name, arguments);
    overloads_note_candidates(set);
    return expr_error(front);
}
