%ifdef missing
%error never
%elifidni AX, ax
db 1
%else
db 2
%endif
%ifnum 3
%ifnstr a
%ifempty
db 3
%endif
%endif
%endif
