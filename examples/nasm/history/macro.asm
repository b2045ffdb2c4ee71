%macro save 1-3 rbx, rcx
push %1
push %2
%%done: jmp %%done
%endmacro
save rax
save rdx, rsi
%unmacro save 1-3
