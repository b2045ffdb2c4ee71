%push frame
%stacksize flat64
%assign %$localsize 0
%arg first:qword, second:dword
%local spare:qword
enter %$localsize, 0
mov rax, [first]
mov [spare], rax
%pop
