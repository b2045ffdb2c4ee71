fld tword [rax]
fadd st0, st1
fmul to st2
fistp qword [rsp]
[float up]
dd 0.1
