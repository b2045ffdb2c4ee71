/* old-kernel SYSCALL COMMAND...: run the command as if the kernel lacked that system call. */
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>

int
main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (argc < 3 ||
	    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), seccomp_syscall_resolve_name(argv[1]),
	                     0) ||
	    seccomp_load(filter))
		return 125;
	execvp(argv[2], argv + 2);
	return 127;
}
