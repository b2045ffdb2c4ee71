default rel
mov eax, [rbx + rcx * 4 + 8]
lea rdx, [rel here]
mov al, [fs:abs 16]
mov ecx, [nosplit rax * 2]
here: add dword [byte rsp + 1], strict byte 3
