const WIDTH: Int = (1 << 8) - 1;
const MASK: Int = ~WIDTH & 0xffff ^ 0b101;
const ODD: Bool = -7 % 2 == 1 || WIDTH / -2 < 0;
contract Limits {
    const TOP: Int = ODD ? pow(2, 255) : min(MASK, 0o17);
    get fun top(): Int { return self.TOP >> WIDTH; }
}
