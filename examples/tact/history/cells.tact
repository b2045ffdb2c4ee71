struct Wide { a: Int; b: Int; c: Int; d: Int as varuint16; tail: Cell?; key: Slice as bytes32; }
asm(b a) fun minus(a: Int, b: Int): Int { SUB }
contract Cells {
    get fun parse(raw: Cell): Int {
        try {
            return minus(Wide.fromCell(raw).d, beginCell().storeUint(1, 2).asSlice().loadUint(2));
        } catch (code) {
            while (code > 9) { code >>= 1; }
            return code;
        }
    }
}
