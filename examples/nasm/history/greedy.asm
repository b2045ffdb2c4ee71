%imacro say 2+.nolist
%00: db %2
mov eax, %1
%endmacro
%macro unless 1
j%-1 $
%endmacro
text SAY 1, 'a', 'b'
unless ne
