/* Answers the calls that call.h lists. */
#include "server/files.h"
#include "server/limits.h"
#include "server/links.h"
#include "server/logons.h"
#include "server/network.h"
#include "server/tables.h"

static const struct {
    void (*answer)(const void *input);
    size_t least_input;
} calls[CALL_COUNT] = {
    [CALL_RESTRICT] = {call_restrict, sizeof(Restricting)},
    [CALL_TOKEN_FACTS] = {call_token_facts, sizeof(obj_handle_t)},
    [CALL_TOKEN_SET] = {call_token_set, sizeof(TokenChange)},
    [CALL_IS_MEMBER] = {call_is_member, sizeof(Membership)},
    [CALL_ANONYMOUS] = {call_anonymous, sizeof(obj_handle_t)},
    [CALL_BECOME] = {call_become, sizeof(obj_handle_t)},
    [CALL_LOG_ON] = {call_log_on, sizeof(Logon)},
    [CALL_ELEVATE] = {call_elevate, 0},
    [CALL_READ_TABLE] = {call_read_table, sizeof(uint32_t)},
    [CALL_WRITE_TABLE] = {call_write_table, sizeof(TableHead)},
    [CALL_CLASSIFY] = {call_classify, sizeof(Packet)},
    [CALL_FILE_RIGHT] = {call_file_right, sizeof(FileRight)},
    [CALL_MAY_DESCRIBE] = {call_may_describe, 1},
    [CALL_FILE_PATH] = {call_file_path, sizeof(obj_handle_t)},
    [CALL_MAKE_LINK] = {call_make_link, sizeof(NewLink)},
    [CALL_UNLINK] = {call_unlink, sizeof(obj_handle_t)},
    [CALL_LIST_STREAMS] = {call_list_streams, sizeof(obj_handle_t)},
    [CALL_LIMIT_JOB] = {call_limit_job, sizeof(JobLimits)},
};

HANDLER(filter_token)
{
    (void)reply;
    if (req->flags < CALL_COUNT && get_req_data_size() >= calls[req->flags].least_input)
        calls[req->flags].answer(get_req_data());
    else
        set_error(STATUS_INVALID_PARAMETER);
}
