%defstr text hello world
%strlen count text
%substr part text 2, 3
%strcat both text, '!', part
%deftok token 'nop'
db both, count
token
