#include "store/unjudged.h"

#include "protocol/change_text.h"

static bool demote_all(json_t *findings)
{
    bool has_any = false;

    JSON_EACH (finding, findings) {
        json_t *fix = json_get_present(finding, "fix");

        if (!fix || json_get_present(fix, "proof"))
            continue;
        json_object_update_new(fix, json_pack("{s:b,s:s,s:{s:s,s:i,s:n,s:[],s:[]}}", "same_code", false,
                                              "check_first", CHANGE_TEXT_UNJUDGED, "proof", "level", "unproven",
                                              "compiles", 0, "links", "changed_kernels", "changed_host"));
        json_object_set(finding, "suggestion", fix);
        json_object_set_new(finding, "fix", json_null());
        if (json_object_get(finding, "other_fixes"))
            json_object_set_new(finding, "other_fixes", json_array());
        has_any = true;
    }
    return has_any;
}

json_t *unjudged_demote(const json_t *answer)
{
    json_auto_t *copy = json_deep_copy(answer);
    bool in_causes = demote_all(json_object_get(copy, "causes"));
    bool in_advice = demote_all(json_object_get(copy, "advice"));

    return in_causes || in_advice ? json_incref(copy) : NULL;
}
