a equ (1 << 4) | 3
b equ a * 2 // -3 %% 5
c equ a > b ? ~a : !b
dd a ^ b & c, a >>> 1, a <=> b, a && b || c
dd __?ilog2c?__(a)
