/* What the three parts of the model say to each other. The DLL makes a call through
 * NtQuerySystemInformationEx, with CALL_MARK and the call's number as its class. ntdll.so sends it
 * as the request filter_token, with the same number as its flags, so that the protocol stays the
 * distribution's. */
#pragma once

#include "rules/descriptor.h"

enum { CALL_MARK = 0x4D000000 };

/* Each with its input, and after the arrow its output. */
typedef enum {
    CALL_RESTRICT,     /* Restricting, and its SIDs -> a handle */
    CALL_TOKEN_FACTS,  /* a handle -> TokenFacts */
    CALL_TOKEN_SET,    /* TokenChange */
    CALL_IS_MEMBER,    /* Membership -> a BOOL */
    CALL_ANONYMOUS,    /* a thread's handle */
    CALL_BECOME,       /* a token's handle, or 0 for a service's: the thread impersonates it */
    CALL_LOG_ON,       /* Logon -> a handle */
    CALL_ELEVATE,      /* -> a handle */
    CALL_READ_TABLE,   /* a TableName -> the table */
    CALL_WRITE_TABLE,  /* the table */
    CALL_CLASSIFY,     /* Packet */
    CALL_FILE_RIGHT,   /* FileRight */
    CALL_MAY_DESCRIBE, /* a Linux path, whose attributes the caller wants */
    CALL_FILE_PATH,    /* a handle -> a Linux path */
    CALL_MAKE_LINK,    /* NewLink */
    CALL_UNLINK,       /* a handle */
    CALL_LIST_STREAMS, /* a handle -> Streams */
    CALL_LIMIT_JOB,    /* JobLimits */
    CALL_COUNT
} Call;

/* With this among its parts, NtSetSecurityObject works as SetSecurityInfo does. */
enum { PART_AUTOMATIC = 0x08000000 };

/* The SIDs to disable follow, and then those that restrict, each as a whole Sid. */
typedef struct {
    uint32_t token, flags, disabled, restricting;
    uint64_t deleted_privileges;
} Restricting;

/* With this as its mask, the request get_token_groups lists the restricting SIDs. */
enum { LIST_RESTRICTING = 0x100 };

typedef struct {
    uint32_t user_attributes, level, logon, elevated, restricted, in_writing, filtered;
} TokenFacts;

typedef struct {
    uint32_t token, class;
    Sid sid;
} TokenChange;

typedef struct {
    uint32_t token;
    Sid sid;
} Membership;

typedef struct {
    uint32_t handle, right;
} FileRight;

typedef struct {
    uint32_t handle;
    bool is_junction;
    char target[4096];
} NewLink;

typedef struct {
    uint32_t count;
    struct {
        uint64_t size;
        char name[256];
    } items[32];
} Streams;

typedef struct {
    uint32_t handle, limits; /* as in JOBOBJECT_BASIC_UI_RESTRICTIONS */
} JobLimits;

/* With this reserved bit among its rights, a key is opened unchecked. */
enum { ACCESS_AS_KERNEL = 0x04000000 };

/* With this among its attributes, NtCreateFile works as with FILE_OPEN_REPARSE_POINT. */
enum { ATTRIBUTE_FOR_LINK_ITSELF = 0x400 };

enum { NAME_LENGTH = 257 };

typedef struct {
    uint16_t name[NAME_LENGTH], password[NAME_LENGTH];
    uint32_t type;
    bool for_process;
} Logon;

/* The machine's settings are tables in the server. A writer reads one whole, changes it, and
 * writes it back, which only an administrator may do. */
typedef enum { TABLE_ACCOUNTS, TABLE_FILTERS, TABLE_RULES, TABLE_COUNT } TableName;

typedef struct {
    uint32_t name, count, last_id, unused;
} TableHead;

typedef struct {
    Sid sid;
    uint16_t name[NAME_LENGTH], comment[NAME_LENGTH], password[NAME_LENGTH];
    uint32_t flags; /* as for NetUserAdd */
    bool is_group;
    uint32_t group_count, groups[16]; /* by their last subauthority */
} Account;

typedef struct {
    TableHead head;
    Account rows[256];
} Accounts;

typedef struct {
    uint32_t a;
    uint16_t b, c;
    uint8_t d[8];
} Key;

typedef enum { AT_CONNECT, AT_ACCEPT, AT_LISTEN, AT_ASSIGN, AT_NO_SOCKET } Layer;

typedef enum {
    BY_USER,
    BY_FLAGS,
    BY_PROTOCOL,
    BY_REMOTE_ADDRESS,
    BY_REMOTE_PORT,
    BY_LOCAL_PORT,
    BY_COUNT
} Field;

/* Every value that is tested is a big-endian number of 16 bytes, with IPv4 mapped into IPv6. */
typedef struct {
    uint8_t bytes[16];
} Value;

static inline Value value_of(uint32_t number)
{
    return (Value){{[12] = (uint8_t)(number >> 24),
                    (uint8_t)(number >> 16),
                    (uint8_t)(number >> 8),
                    (uint8_t)number}};
}

static inline Value value_of_ipv4(uint32_t address)
{
    Value value = value_of(address);
    value.bytes[10] = value.bytes[11] = 0xFF;
    return value;
}

typedef enum { TEST_WITHIN, TEST_ALL_SET, TEST_ANY_SET } Test;

typedef struct {
    Field field;
    Test test;
    bool negated;
    Value low, high;
} Condition;

enum { MOST_CONDITIONS = 24 };

/* What the server needs of a filter or a firewall rule. `family` is 4, 6, or 0 for either. */
typedef struct {
    Layer layer;
    uint32_t family, condition_count;
    bool blocks, hard;
    Key sublayer;
    uint16_t sublayer_weight;
    uint64_t weight;
    Condition conditions[MOST_CONDITIONS];
    uint32_t descriptor[512]; /* a Descriptor, for the condition BY_USER */
} Verdict;

/* A structure of Windows', followed by all that it points to. */
typedef struct {
    uint64_t bytes[768];
    uint64_t address; /* where it lay when its pointers were right */
    uint32_t used, pointer_count;
    uint16_t pointers[96]; /* their offsets */
    bool overflowed;
} Record;

typedef enum { ROW_FILTER, ROW_SUBLAYER, ROW_PROVIDER, ROW_RULE } RowKind;

/* `given` is what the caller added, from which the DLL answers questions. */
typedef struct {
    Verdict verdict;
    RowKind kind;
    uint32_t id;
    Record given;
} Filter;

typedef struct {
    TableHead head;
    Filter rows[512];
} Filters;

/* The socket is named by its inode. */
typedef struct {
    uint64_t socket;
    Layer layer;
    uint32_t family, protocol, local_port, remote_port;
    Value remote;
} Packet;
