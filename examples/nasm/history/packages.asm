%use altreg
%use smartalign
%use ifunc
alignmode p6, 16
mov r0, r1
align 16
db ilog2f(9)
