section .data align=16 write
value: dd 7
section .note progbits noalloc noexec
db 'x'
section .text
sectalign 32
mov eax, [value]
__?SECT?__
