db 1, -2, 'ab', "c", `d\n`
dw 0x1234, 'xyz'
dd 1_000, 0b101, 17q, 0ffh
dq -1
db 3 dup (1, 2), %(4, 5)
