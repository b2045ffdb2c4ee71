section .bss
buffer: resb 64
words: resw 4
alignb 16
wide: resq 2
section .text
mov rax, buffer + (wide - words)
