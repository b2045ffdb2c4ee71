fun fact(n: Int): Int {
    let r = 1;
    repeat (n) { r *= n; n -= 1; }
    return r;
}
fun halve(n: Int): Int {
    do { n /= 2; } until (n < 10);
    return n;
}
const BIG: Int = halve(fact(6));
contract Folded { get(fact(8) + BIG) fun big(): Int { return BIG; } }
