dw __?utf16?__('text')
dd __?utf32be?__(`\u263a\x41\101`)
dt 12_345p
mov eax, 'abcd'
cpu 686
