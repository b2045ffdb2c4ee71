%define show(=n, &s) db n, s
%define rest(a, b+) dd a, b
%define self mov %?x, 1
show(1 + 2, word)
rest(1, 2, 3)
%define n 2
%define item2 9
db item%[n]
