%macro one 1
%iftoken %1
%ifid %1
db 1
%endif
%endif
%endmacro
%ifmacro one 1-2
one x
%endif
%ifenv HOME
%endif
