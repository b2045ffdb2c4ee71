first:
.loop: dec ecx
jnz .loop
second:
.loop: jmp short first.loop
..@any: call near second
jmp $eax
$eax: ret
