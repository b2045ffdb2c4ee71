%define twice(x) ((x) * 2)
%idefine Width 4
%xdefine area(h) twice(h) * WIDTH
dd area(3)
%undef twice
%define join(a, b) a %+ b
join(d, b) 1
