package gen

// The levels of a shape.
const (
	debug = iota
	info
	warn
	failure
)

// A spec is one kind of message. A word in braces is a key of variables.
type spec struct {
	level                   int
	service, class, message string
}

// everyday is the background of every log, the loudest of each level first.
var everyday = []spec{
	{failure, "checkout", "PaymentTimeout", "charge {id} timed out after {ms}"},
	{failure, "gateway", "UpstreamUnavailable", "no healthy upstream at {addr} for request {hex}"},
	{failure, "inventory", "StockConflict", "reservation {uuid} lost a race for item {n}"},
	{failure, "auth", "TokenExpired", "session token for {email} expired {ms} ago"},
	{failure, "search", "QueryTooComplex", "query {quoted} expands to {n} clauses"},
	{failure, "notifier", "MailboxRejected", "relay {addr} bounced mail to {email}"},
	{failure, "ledger", "DeadlockDetected", "transaction {n} rolled back while posting entry {id}"},
	{failure, "checkout", "CardDeclined", "issuer declined payment {id} for {n} cents"},
	{failure, "shipping", "CarrierApiError", "label request to {url} failed after {ms}"},
	{failure, "webhook-receiver", "PayloadTooLarge", "body of {n} bytes from {addr} is over the limit"},
	{failure, "gateway", "ClientDisconnected", "peer {addr} hung up before the reply was sent"},
	{failure, "auth", "InvalidCredentials", "wrong password for account {n} from {addr}"},
	{failure, "inventory", "UnknownSku", "no catalogue entry matches {quoted}"},
	{failure, "search", "ShardTimeout", "shard {n} gave no answer within {ms}"},
	{failure, "notifier", "TemplateNotFound", "cannot open mail template {path}"},
	{failure, "ledger", "CurrencyMismatch", "entry {id} mixes currencies on account {n}"},
	{failure, "shipping", "AddressInvalid", "cannot geocode the address of order {id}"},
	{failure, "checkout", "CouponExhausted", "coupon {quoted} has no uses left"},
	{failure, "webhook-receiver", "DuplicateDelivery", "delivery {uuid} was already processed"},
	{warn, "gateway", "", "slow upstream {addr} answered in {ms}"},
	{warn, "checkout", "", "retrying charge {id}, attempt {n}"},
	{warn, "auth", "", "rate limit nearly used up by {addr}"},
	{warn, "inventory", "", "only {n} units left of item {id}"},
	{warn, "search", "", "index segment {hex} is {ms} behind"},
	{warn, "notifier", "", "push token {hex} is stale and was dropped"},
	{warn, "ledger", "", "waited {ms} for the lock on account {n}"},
	{warn, "shipping", "", "falling back to flat rate on order {id}"},
	{warn, "webhook-receiver", "", "event {id} arrived {ms} late"},
	{info, "gateway", "", "proxied request {hex} to {addr} in {ms}"},
	{info, "checkout", "", "order {id} placed with {n} items by {email}"},
	{info, "auth", "", "issued session {uuid} to account {n}"},
	{info, "search", "", "search for {quoted} matched {n} documents in {ms}"},
	{info, "inventory", "", "reserved {n} units under reservation {uuid}"},
	{info, "ledger", "", "posted entry {id} of {n} cents to account {n}"},
	{info, "notifier", "", "sent receipt {id} to {email}"},
	{info, "shipping", "", "bought label {hex} for order {id} in {ms}"},
	{info, "webhook-receiver", "", "accepted event {id} from {addr}"},
	{info, "gateway", "", "served {path} from the edge cache, {n} bytes"},
	{info, "checkout", "", "captured payment {id} after {ms}"},
	{info, "auth", "", "refreshed the token of session {uuid}"},
	{info, "search", "", "indexed {n} documents into segment {hex}"},
	{info, "inventory", "", "released hold {uuid} because its cart was abandoned"},
	{info, "ledger", "", "balance of account {n} recomputed in {ms}"},
	{info, "notifier", "", "queued a push message for device {hex}"},
	{info, "shipping", "", "parcel {id} scanned at depot {n}"},
	{info, "webhook-receiver", "", "forwarded delivery {uuid} to {url}"},
	{info, "gateway", "", "opened a connection to {addr}, {n} now in the pool"},
	{info, "checkout", "", "applied coupon {quoted} to cart {uuid}"},
	{info, "auth", "", "account {n} passed its second factor from {addr}"},
	{info, "search", "", "suggestions warmed from {path}"},
	{info, "inventory", "", "warehouse {n} reported {n} stock movements"},
	{info, "ledger", "", "wrote statement {path} with {n} lines"},
	{info, "notifier", "", "{email} unsubscribed through link {hex}"},
	{info, "shipping", "", "quoted {n} rates from {url}"},
	{debug, "gateway", "", "route table lookup for {path} took {ms}"},
	{debug, "checkout", "", "cart {uuid} priced by rule set {n}"},
	{debug, "auth", "", "signing key {hex} found in the cache"},
	{debug, "search", "", "query plan {hex} has an estimated cost of {n}"},
	{debug, "inventory", "", "fetched {n} rows from replica {addr}"},
	{debug, "ledger", "", "journal flushed up to offset {n}"},
}

// faults are errors that only a scenario brings. The first is the defining case's.
var faults = []spec{
	{failure, "webhook-receiver", "SignatureVerificationFailed", "bad signature on event {id}"},
	{failure, "ledger", "PoolExhausted", "no database connection free after {ms}"},
	{failure, "auth", "KeyNotFound", "key set has no entry with id {hex}"},
	{failure, "inventory", "SchemaMismatch", "column count differs in row {n} of the stock table"},
	{failure, "search", "IndexCorrupt", "checksum is wrong in {path}"},
	{failure, "shipping", "CertificateExpired", "handshake with {addr} met an expired certificate"},
	{failure, "checkout", "NullReference", "price is missing on line item {id}"},
	{failure, "notifier", "QuotaExceeded", "provider refused batch {uuid} as over quota"},
	{failure, "gateway", "CircuitOpen", "breaker is open towards {addr}"},
}

// omens are warnings that only a scenario brings.
var omens = []spec{
	{warn, "ledger", "", "connection pool is nearly full, {n} waiters"},
	{warn, "search", "", "heap is above its high mark by {n} bytes"},
	{warn, "inventory", "", "replica {addr} is lagging by {ms}"},
	{warn, "auth", "", "disk under {path} is filling up"},
}
