global main:function (main.end - main)
extern puts, table
common shared 8:4
static helper
main: call puts wrt ..plt
mov rax, [rel table wrt ..got]
.end:
helper: ret
