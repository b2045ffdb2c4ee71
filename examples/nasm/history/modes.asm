bits 16
mov ax, [bx + si + 2]
a32 o32 movsb
bits 32
jmp 8:0x1000
push word 1
bits 64
rep stosq
lock xadd [rdi], r9d
