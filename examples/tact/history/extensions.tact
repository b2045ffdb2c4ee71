struct Pair { a: Int; b: Int; }
extends mutates fun grow(self: Int, by: Int): Int { self += by; return self; }
extends inline fun swapped(self: Pair): Pair { return Pair{ a: self.b, b: self.a }; }
extends fun orZero(self: Int?): Int { return self == null ? 0 : self!!; }
contract Methods {
    pair: Pair = Pair{ a: 1, b: 2 };
    get fun sum(n: Int?): Int { return self.pair.a.grow(n.orZero()) + self.pair.swapped().b.grow(1); }
}
