%push outer
%define %$depth 1
%$top: nop
%push inner
%repl other
%ifctx other
jmp %$$top
%endif
%pop
%pop outer
