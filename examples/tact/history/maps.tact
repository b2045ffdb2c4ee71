struct Entry { seen: Bool; }
contract Tables {
    small: map<Int as uint8, Int as coins>;
    people: map<Address, Entry> = emptyMap();
    receive("add") {
        self.people.set(sender(), Entry{ seen: self.small.del(1) });
        foreach (key, value in self.small) { self.small.replace(key, value + 1); }
    }
    get fun same(other: map<Address, Entry>): Bool { return self.people.deepEquals(other); }
}
