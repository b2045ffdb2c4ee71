%assign i 0
%rep 10
db i * i
%if i >= 4
%exitrep
%endif
%assign i i + 1
%endrep
