/* The parts of the sandbox that are entered once: namespaces, no capabilities, seccomp. */
#include "sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool
put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool ok = fd >= 0 && fz_write_fd(fd, text, strlen(text));

	if (fd >= 0)
		close(fd);
	return ok;
}

bool
fz_enter_namespaces(const struct fz_sandbox *sandbox)
{
	char users[64], groups[64];

	snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
	snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
	return unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS |
	               (sandbox->network ? 0 : CLONE_NEWNET)) == 0 &&
	       put("/proc/self/setgroups", "deny") && put("/proc/self/uid_map", users) &&
	       put("/proc/self/gid_map", groups);
}

/* Stops a fork bomb between two censuses. Before Linux 6.14 this setting was the whole system's. */
static void
limit_pids(void)
{
	struct utsname system;

	if (uname(&system) == 0 && strverscmp(system.release, "6.14") >= 0)
		put("/proc/sys/kernel/pid_max", "4096");
}

static bool
in_shm(const char *path)
{
	return !strncmp(path, "/dev/shm", strlen("/dev/shm"));
}

bool
fz_lives_in_shm(const struct fz_sandbox *sandbox)
{
	return in_shm(sandbox->cwd) || in_shm(sandbox->executable);
}

bool
fz_set_up_mounts(const struct fz_sandbox *sandbox, const char *scratch)
{
	/* struct mount_attr, which older C libraries lack. The first bit is MOUNT_ATTR_RDONLY. */
	uint64_t read_only[4] = { 1 };
	char options[96];

	snprintf(options, sizeof options, "mode=700,nr_inodes=64k,size=%jdm",
	         (intmax_t)sandbox->memory);
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
	    mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
		return false;
	limit_pids();
	if (syscall(SYS_mount_setattr, AT_FDCWD, "/", AT_RECURSIVE, read_only, sizeof read_only) <
	            0 ||
	    mount("fz", scratch, "tmpfs", MS_NOSUID | MS_NODEV, options) < 0)
		return false;
	/* Semaphores live there, and Python's multiprocessing needs them. */
	if (!in_shm(scratch) && !fz_lives_in_shm(sandbox))
		mount(scratch, "/dev/shm", NULL, MS_BIND, NULL);
	return true;
}

static void
drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = { 0 };

	/* With no_new_privs, not even root gets them back from execve. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || syscall(SYS_capset, &header, none) < 0)
		fz_die("cannot drop privileges: %m; --no-sandbox runs without");
}

static void
deny(scmp_filter_ctx filter, const char *name, unsigned count, struct scmp_arg_cmp when)
{
	int number = seccomp_syscall_resolve_name(name);

	if (number != __NR_SCMP_ERROR)
		seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), number, count, &when);
}

static void
deny_all(scmp_filter_ctx filter, const char *const *names)
{
	for (; *names; names++)
		deny(filter, *names, 0, (struct scmp_arg_cmp){ 0 });
}

void
fz_give_up_privileges(const struct fz_sandbox *sandbox, bool own_namespaces)
{
	static const char *const always[] = {
		"io_uring_setup", "add_key", "request_key", "keyctl", "bpf",    "perf_event_open",
		"userfaultfd",    "unshare", "setns",       "mount",  "syslog", "shmget",
		"semget",         "msgget",  "mq_open",     NULL,
	};
	static const char *const on_others[] = {
		"prlimit64", "sched_setscheduler", "sched_setparam", "sched_setattr", NULL,
	};
	static const char *const shared_ipc[] = {
		"shmctl", "semctl", "semop",     "semtimedop", "msgctl",
		"msgsnd", "msgrcv", "mq_unlink", NULL,
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	drop_capabilities();
	seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
	seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1); /* older kernels would slow the target */
	if (seccomp_arch_native() ==
	    SCMP_ARCH_X86_64) { /* so that -m32 programs run, as confined */
		seccomp_arch_add(filter, SCMP_ARCH_X86);
		deny(filter, "socketcall", 0, (struct scmp_arg_cmp){ 0 });
	}
	deny_all(filter, always);
	if (!own_namespaces)
		deny_all(filter, shared_ipc);
	for (const char *const *name = on_others; *name; name++)
		deny(filter, *name, 1, SCMP_A0(SCMP_CMP_NE, 0, 0));
	deny(filter, "setpriority", 1, SCMP_A0(SCMP_CMP_NE, PRIO_PROCESS, 0));
	deny(filter, "setpriority", 1, SCMP_A1(SCMP_CMP_NE, 0, 0));
	deny(filter, "ioprio_set", 0, (struct scmp_arg_cmp){ 0 });
	deny(filter, "ioctl", 1, SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCSTI));
	deny(filter, "clone", 1, SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
	/* Its flags are out of the filter's sight. The C library falls back on clone. */
	seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
	/* A datagram pair (SOCK_RAW makes one too) can send to any socket in the file system. */
	deny(filter, "socketpair", 1, SCMP_A1(SCMP_CMP_MASKED_EQ, SOCK_DGRAM, SOCK_DGRAM));
	if (sandbox->network)
		deny(filter, "socket", 1, SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, AF_UNIX));
	else
		deny(filter, "socket", 0, (struct scmp_arg_cmp){ 0 });

	int error = seccomp_load(filter);
	if (error)
		fz_die("cannot use seccomp: %s; --no-sandbox runs without it", strerror(-error));
	seccomp_release(filter);
}
