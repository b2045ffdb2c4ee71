absolute 0x100
head: resw 1
tail: resd 2
section .text
mov eax, tail - head
