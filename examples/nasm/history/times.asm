start: nop
times 8 db 0xcc
times 32 - ($ - $$) nop
align 8, db 0
size equ $ - start
dd size
