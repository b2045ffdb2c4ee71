%macro each 1-*
%rep %0
db %1
%rotate 1
%endrep
db %{-1:1}
%endmacro
each 1, {2}, 3
