db 1.5
dw -0.25
dd 1.0e10, 0x1.8p3, __?Infinity?__
dq 3.14159, __?QNaN?__
dt 2.5e-300
mov eax, __?float32?__(1.25)
