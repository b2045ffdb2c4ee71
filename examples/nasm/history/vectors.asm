vaddps zmm1{k1}{z}, zmm2, [rax]{1to16}
vcvtsi2ss xmm1, xmm2, {rz-sae}, eax
vgatherdps ymm0, [rax + ymm1 * 4], ymm2
{evex} vpaddd xmm0, xmm1, xmm2
pshufd xmm3, xmm4, 0x1b
