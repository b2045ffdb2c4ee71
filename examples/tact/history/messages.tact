message(0x10 + 1) Ping { id: Int as uint32; rest: Slice as remaining; }
message Pong { id: Int as int8 = -1; }
contract Echo {
    receive() {}
    receive(msg: Ping) { self.reply(Pong{ id: msg.id }.toCell()); }
    receive(text: String) { require(text != "", "empty"); }
    bounced(msg: bounced<Pong>) { throwIf(300, msg.id == 0); }
    external("wake") { acceptMessage(); }
}
