#include "server/files.h"

#include "link.h"
#include "server/links.h"
#include "server/tokens.h"

#include <errno.h>

enum {
    FOR_BACKUP = ACCESS_SYSTEM_SECURITY | FILE_GENERIC_READ | FILE_TRAVERSE,
    FOR_RESTORE = WRITE_DAC | WRITE_OWNER | ACCESS_SYSTEM_SECURITY | FILE_GENERIC_WRITE | DELETE,
    CHANGING_DATA = FILE_WRITE_DATA | FILE_APPEND_DATA,
};

static uint32_t last_granted;

uint32_t files_last_granted(void)
{
    return last_granted;
}

static uint32_t by_privilege(unsigned options)
{
    const Token *token = token_effective();
    /* On Windows a program is opened by the process that starts it, and here once more by its own.
     */
    if (token->wines_own || !is_process_init_done(current->process))
        return FILE_ALL_ACCESS;
    if (!(options & FILE_OPEN_FOR_BACKUP_INTENT))
        return 0;
    return (token_has(token, MAY_BACK_UP) ? FOR_BACKUP : 0) |
           (token_has(token, MAY_RESTORE) ? FOR_RESTORE : 0);
}

static uint32_t check(const Node *node, uint32_t wanted, uint32_t also)
{
    const Subject *subject = token_subject();
    Mapping mapping = mapping_of(&file_type);
    uint32_t granted =
        subject ? access_check(subject, node ? node->descriptor : NULL, &mapping, wanted, also) : 0;
    if (subject && !granted)
        set_error(wanted & ACCESS_SYSTEM_SECURITY && !token_has(token_effective(), MAY_AUDIT)
                      ? STATUS_PRIVILEGE_NOT_HELD
                      : STATUS_ACCESS_DENIED);
    return granted;
}

/* A folder lends two rights to what it holds. Any open may wait for its file. */
static uint32_t check_existing(const char *path, uint32_t wanted, unsigned options)
{
    const Node *node = node_at(path);
    uint32_t also = by_privilege(options);
    uint32_t granted = wanted & MAXIMUM_ALLOWED ? 0 : check(node, wanted, also);
    if (granted)
        return granted;
    const Node *parent = node_above(path);
    if (parent && check(parent, FILE_DELETE_CHILD, 0))
        also |= DELETE | SYNCHRONIZE;
    if (parent && check(parent, FILE_LIST_DIRECTORY, 0))
        also |= FILE_READ_ATTRIBUTES | SYNCHRONIZE;
    clear_error();
    return check(node, wanted, also);
}

static bool is_read_only(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && !(facts.st_mode & 0222);
}

static bool may_open(const char *path, int flags, unsigned *access, unsigned options)
{
    uint32_t implied =
        flags & O_TRUNC ? FILE_WRITE_DATA | FILE_WRITE_EA | FILE_WRITE_ATTRIBUTES : 0;
    if (serving(REQ_create_file) && current->req.create_file_request.create == FILE_SUPERSEDE)
        implied = DELETE | FILE_WRITE_EA | FILE_WRITE_ATTRIBUTES;
    uint32_t wanted = *access | implied;
    if (!wanted)
        return true;
    bool read_only = wanted & (CHANGING_DATA | MAXIMUM_ALLOWED) && is_read_only(path);
    if (read_only && wanted & CHANGING_DATA)
        return refuse(STATUS_ACCESS_DENIED);
    uint32_t granted = check_existing(path, wanted, options);
    if (*access & MAXIMUM_ALLOWED)
        *access = granted & ~(read_only ? CHANGING_DATA | FILE_DELETE_CHILD : 0);
    return granted;
}

static bool may_add(const Node *parent, bool is_folder, unsigned options)
{
    return check(parent, is_folder ? FILE_ADD_SUBDIRECTORY : FILE_ADD_FILE, by_privilege(options));
}

/* The caller frees it. */
static char *full_path(struct fd *root, const char *name, size_t length)
{
    size_t size = length + 64;
    char *path = allocate(size);
    snprintf(path, size, "%s%s%.*s", root ? node_path_of(get_unix_fd(root)) : "", root ? "/" : "",
             (int)length, name);
    return path;
}

/* Wine turns a descriptor into Linux's mode, from which it would then read "read-only". */
static mode_t plain_mode(const char *name, bool is_folder)
{
    mode_t mode = is_folder || is_file_executable(name) ? 0777 : 0666;
    return current->req.create_file_request.attrs & FILE_ATTRIBUTE_READONLY ? mode & 0555 : mode;
}

static Descriptor *describe_new(const char *path, unsigned options)
{
    bool is_folder = options & FILE_DIRECTORY_FILE;
    const Node *parent = node_above(path);
    const Descriptor *asked = requested_descriptor();
    const Token *token = token_effective();
    if (!may_add(parent, is_folder, options) || !token_may_give(token, descriptor_parts(asked)))
        return NULL;
    return inherit_create(node_heir(parent, is_folder), asked, token_defaults(token, 0));
}

WRAP(open_fd);

/* The arguments of open_fd. */
typedef struct {
    struct fd *root;
    const char *name;
    struct unicode_str nt_name;
    int flags;
    mode_t *mode;
    unsigned access, sharing, options;
} Opening;

/* By the server's own descriptor: whether it keeps the folders above from being renamed. A watch
 * does not, because Wine needs one on each folder where Windows needs one on a whole tree. */
static bool holds_folders[1 << 16];
static size_t highest_open;

static bool has_open_files(const char *folder)
{
    char *resolved = realpath(folder, NULL), open[PATH_MAX];
    size_t length = resolved ? strlen(resolved) : 0;
    struct stat facts;
    bool found = false;
    for (size_t number = 0; resolved && !found && number <= highest_open; number++)
        found = holds_folders[number] &&
                readlink(node_path_of((int)number), open, sizeof open) > (ssize_t)length &&
                memcmp(open, resolved, length) == 0 && open[length] == '/' &&
                fstat((int)number, &facts) == 0 && facts.st_nlink;
    free(resolved);
    return found;
}

static struct fd *proceed(Opening open)
{
    last_granted = open.access & MAXIMUM_ALLOWED ? FILE_ALL_ACCESS : open.access;
    struct fd *fd = __real_open_fd(open.root, open.name, open.nt_name, open.flags, open.mode,
                                   last_granted, open.sharing, open.options);
    size_t number = fd ? (size_t)get_unix_fd(fd) : sizeof holds_folders;
    bool waits = open.options & (FILE_SYNCHRONOUS_IO_ALERT | FILE_SYNCHRONOUS_IO_NONALERT);
    if (number < sizeof holds_folders) {
        holds_folders[number] = waits || !S_ISDIR(*open.mode);
        highest_open = max(highest_open, number);
    }
    return fd;
}

static struct fd *open_file(const char *path, Opening open)
{
    struct stat facts;
    if (node_at(path))
        return open.flags & O_EXCL || may_open(path, open.flags, &open.access, open.options)
                   ? proceed(open)
                   : NULL;
    if (!(open.flags & O_CREAT) || stat(path, &facts) == 0 || errno != ENOENT)
        return proceed(open);
    /* Through a link that leads nowhere, the file is made in the folder of the link's target. */
    Link link;
    if (link_read(AT_FDCWD, path, &link) && !(open.flags & O_EXCL)) {
        char *target = NULL;
        if (asprintf(&target, "%.*s%s",
                     link.target[0] == '/' ? 0 : (int)(strrchr(path, '/') + 1 - path), path,
                     link.target) < 0)
            abort();
        struct fd *fd = open_file(target, open);
        free(target);
        return fd;
    }
    Descriptor *made = describe_new(path, open.options);
    *open.mode = plain_mode(open.name, open.options & FILE_DIRECTORY_FILE);
    struct fd *fd = made ? proceed(open) : NULL;
    if (fd)
        node_created(node_path_of(get_unix_fd(fd)), made);
    else
        free(made);
    return fd;
}

/* A stream has its file's descriptor, and adding one is writing to the file. */
static struct fd *open_stream(const char *path, const char *name, Opening open)
{
    Node *base = node_at(path);
    if (!base) {
        set_error(STATUS_OBJECT_NAME_NOT_FOUND);
        return NULL;
    }
    char *holder = links_stream(base, name), *resolved = realpath(path, NULL), *place = NULL;
    bool is_new = open.flags & O_CREAT && access(holder, F_OK) != 0;
    open.root = NULL;
    open.name = holder;
    *open.mode = S_IRUSR | S_IWUSR;
    struct fd *fd = (!is_new || check_existing(path, FILE_WRITE_DATA, open.options)) &&
                            may_open(path, open.flags, &open.access, open.options)
                        ? proceed(open)
                        : NULL;
    if (fd && asprintf(&place, "%s:%s", resolved ? resolved : path, name) > 0)
        node_place(holder, place, base);
    if (fd && (is_new || open.access & CHANGING_DATA))
        node_touch(path);
    free(resolved);
    free(holder);
    return fd;
}

/* Wine deletes and renames with exactly these rights, and omits the option that Windows gives. */
static bool means_link_itself(Opening open)
{
    return open.options & FILE_OPEN_REPARSE_POINT || open.access == (DELETE | SYNCHRONIZE);
}

struct fd *__wrap_open_fd(struct fd *root, const char *name, struct unicode_str nt_name, int flags,
                          mode_t *mode, unsigned access, unsigned sharing, unsigned options)
{
    Opening open = {root, name, nt_name, flags, mode, access, sharing, options};
    if (!current)
        return proceed(open);
    char *path = full_path(root, name, strlen(name)), *stream = strstr(path, STREAM_MARK);
    char *stand_in = means_link_itself(open) ? links_stand_in(path) : NULL;
    if (stand_in) {
        open.root = NULL;
        open.name = stand_in;
    }
    if (stream)
        *stream = 0;
    struct fd *fd = stream ? open_stream(path, stream + strlen(STREAM_MARK), open)
                           : open_file(stand_in ? stand_in : path, open);
    free(stand_in);
    free(path);
    return fd;
}

void call_may_describe(const void *input)
{
    const char *path = input;
    if (!path[get_req_data_size() - 1] && node_at(path))
        check_existing(path, FILE_READ_ATTRIBUTES, FILE_OPEN_FOR_BACKUP_INTENT);
}

static bool may_use(obj_handle_t handle, uint32_t right)
{
    struct object *object = get_handle_obj(current->process, handle, 0, NULL);
    if (!object)
        return false;
    const char *path = node_path_of_object(object);
    bool allowed = !path || check_existing(path, right, 0);
    release_object(object);
    return allowed;
}

void call_file_right(const void *input)
{
    const FileRight *asked = input;
    may_use(asked->handle, asked->right);
}

static bool has_right(obj_handle_t handle, uint32_t right)
{
    struct object *object = get_handle_obj(current->process, handle, right, NULL);
    if (object)
        release_object(object);
    return object;
}

static char *new_name(const struct set_fd_name_info_request *req)
{
    struct object *folder =
        req->rootdir ? get_handle_obj(current->process, req->rootdir, 0, NULL) : NULL;
    struct fd *root = folder ? get_obj_fd(folder) : NULL;
    char *path = full_path(root, (const char *)get_req_data() + req->namelen,
                           get_req_data_size() - req->namelen);
    if (root)
        release_object(root);
    if (folder)
        release_object(folder);
    return path;
}

static bool may_name(const struct set_fd_name_info_request *req, const Node *source)
{
    if (req->link ? !may_use(req->handle, FILE_WRITE_ATTRIBUTES) : !has_right(req->handle, DELETE))
        return false;
#if WINE_MAJOR >= 10
    bool replaces = req->flags & FILE_RENAME_REPLACE_IF_EXISTS;
#else
    bool replaces = req->replace;
#endif
    char *path = new_name(req), *stand_in = links_stand_in(path);
    if (stand_in) {
        free(path);
        path = stand_in;
    }
    const Node *target = node_at(path);
    bool allowed = may_add(node_above(path), source->is_folder, 0) &&
                   (!target || target == source || !replaces || check_existing(path, DELETE, 0));
    free(path);
    return allowed;
}

/* What is renamed or linked keeps its descriptor, inherited entries and all. */
HANDLER(set_fd_name_info)
{
    struct object *object = get_handle_obj(current->process, req->handle, 0, NULL);
    if (!object)
        return;
    const char *path = node_path_of_object(object);
    const Node *node = path ? node_at(path) : NULL;
    if (node && node->is_folder && !req->link && has_open_files(path))
        set_error(STATUS_ACCESS_DENIED);
    else if (!node || req->namelen > get_req_data_size() || may_name(req, node))
        __real_req_set_fd_name_info(req, reply);
    release_object(object);
}

HANDLER(set_fd_eof_info)
{
    if (has_right(req->handle, FILE_WRITE_DATA))
        __real_req_set_fd_eof_info(req, reply);
}
