[warning push]
[warning -user]
%warning "quiet", __?LINE?__
[warning pop]
%line 10+2 "other.asm"
%pragma limit passes 100
%pragma output gprefix _
db __?FILE?__, __?BITS?__
