contract Child(parent: Address, index: Int as uint16) {
    get fun index(): Int { return self.index; }
}
contract Parent {
    made: Int;
    init(start: Int) { self.made = start; }
    get fun child(): Address { return contractAddress(initOf Child(myAddress(), self.made)); }
    get fun template(): Cell { return codeOf Child; }
}
