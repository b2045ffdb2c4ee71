struc point, 4
.x: resd 1
.name: resb 6
endstruc
origin: istruc point
at point.x, dd 1
at point.name, db 'zero'
iend
dd point_size
