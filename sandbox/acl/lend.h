/* What an administrator makes belongs to Administrators, and on a server's drive names no user. An
 * unelevated command has that group as deny-only, so its first check would fail in its own root.
 * There the user is lent an entry. Pure and idempotent, like rules.h. */
#ifndef SANDBOX_ACL_LEND_H
#define SANDBOX_ACL_LEND_H

#include "sandbox/acl/rules.h"

/* Edits what rules_edit returned: lends for RULE_WRITE, and takes back for RULE_UNDO. */
void lend_edit(Arena *arena, const Rule *rule, Descriptor *list);

#endif
