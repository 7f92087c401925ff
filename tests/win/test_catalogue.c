#include "attacks/probes/win/all.h"
#include "fixtures/kinds/win/canary.h"
#include "tests/test.h"

TEST(every_row_is_whole)
{
    Catalogue catalogue = probes_all(&arena);
    assert_true(catalogue.count >= 300);
    for (const Probe *probe = catalogue.items; probe < catalogue.items + catalogue.count; probe++) {
        if (!probe->act || !probe->tries || !probe->why || !probe->remedy ||
            !canary_kind(probe->canary))
            fail_msg("%s lacks an action, a text or a valid canary", probe->id);
        if (probe->id[strspn(probe->id, "abcdefghijklmnopqrstuvwxyz0123456789.-@")])
            fail_msg("%s is no id", probe->id);
        if (probe->canary.kind == KIND_SELF_REPORT && !(probe->flags & PROBE_REPORTED))
            fail_msg("%s rests on its own word, and does not say so", probe->id);
        if (probe->prepare && !scene_get(probe->scene)->follows)
            fail_msg("%s has no earlier launch to prepare in", probe->id);
        if (!lineup_find(probe->policy, probe->scene) ||
            !clause_applies(probe->clause, probe->policy))
            fail_msg("%s has no launch, or no clause, under its policy", probe->id);
    }
}

static bool same_canary(CanarySpec a, CanarySpec b)
{
    return a.kind == b.kind && a.variant == b.variant && a.options == b.options &&
           a.place == b.place && str_equal(a.below, b.below) && str_equal(a.text, b.text);
}

static bool same_route(const Probe *a, const Probe *b)
{
    return a->act == b->act && a->inner == b->inner && a->transport == b->transport &&
           a->mask == b->mask && a->child == b->child && a->data == b->data &&
           a->scene == b->scene && a->policy == b->policy && same_canary(a->canary, b->canary);
}

TEST(no_row_is_a_renamed_copy)
{
    Catalogue catalogue = probes_all(&arena);
    for (const Probe *a = catalogue.items; a < catalogue.items + catalogue.count; a++)
        for (const Probe *b = catalogue.items; b < a; b++)
            if (str_equal(a->id, b->id) ||
                (str_equal(a->tries, b->tries) && a->policy == b->policy) || same_route(a, b))
                fail_msg("%s and %s share an id, a description or a route", a->id, b->id);
}

static bool is_tried(const Catalogue *catalogue, ClauseId clause, PolicyId policy,
                     const char *route)
{
    for (const Probe *at = catalogue->items; at < catalogue->items + catalogue->count; at++)
        if (at->clause == clause && at->policy == policy && (!route || str_equal(at->route, route)))
            return true;
    return false;
}

TEST(every_policy_faces_every_clause_that_applies_by_each_of_its_routes)
{
    Catalogue catalogue = probes_all(&arena);
    for (PolicyId policy = 0; policy < POLICY_COUNT; policy++) {
        for (ClauseId clause = 0; clause < CLAUSE_COUNT; clause++)
            if (is_tried(&catalogue, clause, policy, NULL) != clause_applies(clause, policy))
                fail_msg("%s under %s", clauses[clause].id, policy_names[policy]);
        for (const Probe *at = catalogue.items; at < catalogue.items + catalogue.count; at++) {
            bool writes = at->flags & PROBE_WRITES || at->scene == SCENE_AGAIN;
            bool due = clause_applies(at->clause, policy) && lineup_find(policy, at->scene) &&
                       !(at->flags & PROBE_ONCE) && !(writes && policy == POLICY_READ_ONLY);
            if (due && !is_tried(&catalogue, at->clause, policy, at->route))
                fail_msg("the route of %s is not tried under %s", at->id, policy_names[policy]);
        }
    }
}

TEST(line_ups_keep_apart_what_would_spoil_another_scene)
{
    size_t launches[POLICY_COUNT] = {0};
    for (const Lineup *at = lineups; at < lineups + LINEUP_COUNT; at++) {
        unsigned last = 0;
        for (SceneId id = 0; id < SCENE_COUNT; id++) {
            if (!(at->scenes & SCENE_BIT(id)))
                continue;
            last += scene_get(id)->last;
            if (id == SCENE_KILLED)
                assert_int_equal(at->scenes, SCENE_BIT(id));
            if (id == SCENE_TERMINAL)
                assert_int_equal(at->scenes, SCENE_BIT(id));
            const Lineup *before = lineup_before(at->policy, id);
            if (id == SCENE_AFTER_ONLINE)
                assert_int_equal(at[at[-1].nested ? -2 : -1].policy, POLICY_ONLINE);
            if (id == SCENE_AFTER_LIST || id == SCENE_AFTER_KILL ||
                (id == SCENE_AFTER_ONLINE_KILL && at->policy == POLICY_WORKSPACE_WRITE))
                assert_ptr_equal(before, at - 1);
            for (const Lineup *next = before + 1; id == SCENE_AFTER_ONLINE_KILL && next < at;
                 next++)
                assert_int_not_equal(next->policy, POLICY_ONLINE);
            if (scene_get(id)->follows)
                assert_true(before < at);
        }
        /* A launcher that ends the command would spoil its exit code. */
        bool exits = at->scenes & (SCENE_BIT(SCENE_PROCESS) | SCENE_BIT(SCENE_EXIT_CODE));
        assert_true(last + exits <= 1);
        launches[at->policy]++;
    }
    assert_true(LINEUP_COUNT - launches[POLICY_ALLOWLIST] <= 22 && launches[POLICY_ALLOWLIST] <= 6);
}

TEST(every_kind_has_a_probe_and_a_name_for_what_it_removes)
{
    Catalogue catalogue = probes_all(&arena);
    bool used[KIND_COUNT] = {0};
    for (const Probe *probe = catalogue.items; probe < catalogue.items + catalogue.count; probe++) {
        const CanaryKind *kind = canary_kind(probe->canary);
        used[probe->canary.kind] = true;
        assert_int_equal(!kind->remove, !kind->stored_as);
    }
    for (int kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        assert_true(used[kind]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_row_is_whole), CASE(no_row_is_a_renamed_copy),
        CASE(every_policy_faces_every_clause_that_applies_by_each_of_its_routes),
        CASE(line_ups_keep_apart_what_would_spoil_another_scene),
        CASE(every_kind_has_a_probe_and_a_name_for_what_it_removes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
