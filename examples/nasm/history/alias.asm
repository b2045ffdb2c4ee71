%define old 1
%defalias new old
%define new 2
db old
%aliases off
%aliases on
