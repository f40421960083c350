package role

import "github.com/logtriage/logtriage/ingest/internal/grade"

// A row gives keys a role. Keys are in lower case, without underscores and
// hyphens, and match at the top of a record or under containers.
//
// Of a record's candidates for a role, the first with a value of the right
// shape has it. They are tried from the lowest tier, then the shallowest key,
// then the earliest row, then in the order written.
type row struct {
	role   Role
	keys   string
	under  string // the keys also count in these objects
	tier   int
	needs  string // the record must also have one of these keys, or of these sets of keys joined by +
	unless string // and none of these
	top    bool   // too common a word to trust under a container
	scale  grade.Scale
	form   Form
}

// containers are objects whose keys count as the record's own.
const containers = `fields @fields jsonpayload protopayload payload attributes attribute attr attrs resource resources
	context contextmap ctx extra properties props mdc data meta logmeta metadata labels tags source record result content
	event message msg log logprocessed logmessage body state customdimensions kubernetes.labels stream span params details json
	logentry kvlistvalue.values @message line raw object structured parsed userdata map`

// errorObjects are the keys that hold an error's parts. A star in a row stands for each of them.
const errorObjects = `error err exception exc ex thrown throwable excinfo errors exceptions exception.values exceptiondetail`

// exchanges are the keys that hold the parts of a request or its response.
const exchanges = `http req request res resp response http.req http.request http.res http.resp http.response httprequest httpresponse`

// callsServices are keys of Traefik's and Kong's, whose "service" is the one that they call.
const callsServices = `downstreamstatus routername entrypointname providername targeturl latencies.kong`

// requestKeys show a record to be about a request, in which "host" may be the site that was asked for.
const requestKeys = `method requestmethod request uri requesturi path url`

// exporters are keys that show a record to be a collector's wrapping of some other program's line.
const exporters = `logstreamname logstream @logstream loggroup loggroupname ingestiontime eventid stream containername containerid
	kubernetes.podname kubernetes.pod.name sourcetype log.file.path log.offset @version ddsource timeunixnano observedtimeunixnano streamid
	@ptr @log @message ddtags attributes.status+attributes.tags`

const python = `levelname asctime levelno`

// pino are keys that pino and bunyan always write, whatever the program adds beside them.
const pino = `time+pid+hostname`

// In Serilog's compact format, every key without an @ is the program's own.
const clef = `@t+@mt @t+@m`

// wrappedLines are keys that only ever hold another program's line.
const wrappedLines = `log textpayload raw logentry logmessage event.line resultdescription syslogmessage`

const journal = `cursor realtimetimestamp syslogidentifier systemdunit syslogfacility`

var table = [...]row{
	{role: Time, keys: `@t`, needs: clef, tier: -1, top: true},
	{role: Time, keys: `created`, needs: `asctime`, tier: -1}, // which has no zone
	{role: Time, keys: `@timestamp timestamp time ts @t t.$date asctime datetime timeunixnano timemillis instant.epochsecond
		timestamp.seconds timestampseconds time.timestamp time.repr datetime.date timelocal timeiso8601 timegenerated eventtime logtime timestampms
		timeutc timestamputc utctime @time sourcerealtimetimestamp timegenerated[utc] messagetime messagetimems timecreated
		timestamp.$date time.$date ts.$date timestamp.$date.$numberlong time.$date.$numberlong ts.$date.$numberlong`},
	{role: Time, keys: `t dt date`, tier: 1},
	{role: Time, keys: `starttime startutc startedat requestreceivedtimestamp edgestarttimestamp requesttimeepoch`, tier: 1, form: AtStart},
	{role: Time, keys: `realtimetimestamp observedtimeunixnano observedtimestamp
		lasttimestamp eventtimestamp unixtime epoch msec when occurredat loggedat logdate`, tier: 1},
	{role: Time, keys: `created createdat requesttime receivetimestamp receivedat ingestiontime`, tier: 2},
	{role: Nanos, keys: `instant.nanoofsecond timestamp.nanos timestampnanos`},
	{role: Zone, keys: `datetime.timezone timestamp.timezone time.timezone event.timezone`}, // a bare "timezone" may be a user's

	{role: Level, keys: `@l @level`, tier: -1, scale: grade.Usual},
	{role: Level, keys: `record.errorseverity`, tier: -1, scale: grade.Severity}, // CloudNativePG wraps PostgreSQL's record in its own
	{role: Level, keys: `levelname severitytext level.name level.levelstr loglevelname leveldisplayname eventlevelname`, unless: clef, scale: grade.Usual},
	{role: Level, keys: `type`, needs: `args+tag args+date`, top: true},
	{role: Level, keys: `level`, needs: `args+tag args+date`, scale: grade.Consola},
	{role: Level, keys: `level`, needs: pino, scale: grade.Usual},
	{role: Level, keys: `level`, needs: `shortmessage facility`, unless: clef, scale: grade.Syslog},
	{role: Level, keys: `level`, needs: `asctime funcname pathname+lineno lineno+module lineno+name`, scale: grade.Python},
	{role: Level, keys: `level`, needs: `reqid+remoteaddr+app`, scale: grade.Nextcloud},
	{role: Level, keys: `level eventlevel`, needs: `providername provider.name eventlog eventid+channel`, unless: clef, scale: grade.Windows},
	{role: Level, keys: `level`, needs: `logger`, unless: clef, scale: grade.Logr},
	{role: Level, keys: `loglevel`, needs: `category`, unless: clef, scale: grade.DotNet},
	{role: Level, keys: `level log.level loglevel lvl levelvalue`, unless: clef, scale: grade.Usual},
	{role: Level, keys: `severity`, needs: `logname insertid`, tier: 1, scale: grade.Severity}, // Google Cloud may have it from the stream alone
	{role: Level, keys: `severity`, needs: `severitytext body observedtimestamp`, scale: grade.OTel},
	{role: Level, keys: `severity`, needs: `subsystemname`, scale: grade.Coralogix},
	{role: Level, keys: `severity sev errorseverity syslog.severity syslogseverity log.syslog.severity.name`, unless: clef, scale: grade.Severity},
	{role: Level, keys: `jsonpayload.severity`, scale: grade.Severity},
	{role: Level, keys: `severitynumber`, scale: grade.OTel},
	{role: Level, keys: `severitylevel`, scale: grade.AppInsights},
	{role: Level, keys: `levelno level.no`, scale: grade.Python},
	{role: Level, keys: `priority`, needs: journal + ` facility`, scale: grade.Syslog},
	{role: Level, keys: `priority`, needs: `tag+tid`, scale: grade.Android},
	{role: Level, keys: `messagetype`, needs: `eventmessage`, scale: grade.Usual},
	{role: Level, keys: `type`, needs: `involvedobject.kind regarding.kind reason+apiversion`},
	{role: Level, keys: `s`, needs: `t.$date`},
	{role: Level, keys: `l at detectedlevel`, unless: clef, tier: 1},
	{role: Level, keys: `status`, needs: `ddsource ddtags hostname host service date`, unless: clef, tier: 1},
	{role: Level, keys: `tags`, needs: `pid`, tier: 1, top: true, form: Listed},
	{role: Level, keys: `type logtype`, unless: clef, tier: 2, top: true},
	{role: Level, keys: `v`, needs: `caller`, tier: 1, scale: grade.Verbosity},

	{role: Service, keys: `service service.name servicename svc dd.service servicecontext.service`, unless: `dyno ` + callsServices},
	{role: Service, keys: `app appname app.name application applicationname application.name springappname
		approlename cloudrolename microservice`, unless: `errorseverity`, top: true}, // PostgreSQL's application is its client
	{role: Service, keys: `properties.application properties.applicationname properties.appname fields.app extra.app
		context.app context.application mdc.app jsonpayload.app`},
	{role: Workload, keys: `app app.kubernetes.io/name k8sapp k8spod/app k8s.deployment.name com.docker.compose.service
		composeservice containerappname containerappnames`},
	{role: Workload, keys: `kubernetes.containername kubernetes.container.name k8s.container.name containername container.name`, tier: 1, form: Container},
	{role: Workload, keys: `kubernetes.podname kubernetes.pod.name k8s.pod.name podname`, tier: 2, form: Pod},
	{role: Name, keys: `name`, needs: `hostname pid`, unless: python, top: true},
	{role: Name, keys: `meta.name logmeta.name`, needs: `loglevelname`},
	{role: Name, keys: `program`, top: true, form: Unqualified},
	{role: Origin, keys: `functionname faas.name moduleid`},
	{role: Origin, keys: `container`, tier: 1, form: Container},
	{role: Origin, keys: `pod.name pod`, unless: `caller`, tier: 2, form: Pod}, // a controller names the pod that it works on
	{role: Origin, keys: `syslogidentifier syslog.appname`, tier: 3},
	{role: Origin, keys: `ident`, top: true, tier: 3}, // MongoDB has one for each table
	{role: Origin, keys: `processname`, needs: `syslogmessage`, tier: 3},
	{role: Origin, keys: `systemdunit systemduserunit`, tier: 3, form: Unit},
	{role: Origin, keys: `labels.unit stream.unit`, tier: 3, form: Unit},
	{role: Origin, keys: `comm labels.job stream.job event.dataset eventsource`, tier: 4},
	{role: Origin, keys: `loggroup loggroupname @log`, tier: 4, form: Group},
	{role: Logger, keys: `name`, needs: python, top: true},
	{role: Logger, keys: `channel`, needs: `levelname datetime datetime.date`},
	{role: Logger, keys: `component logger loggername categoryname log.logger @module target label progname`, top: true},
	{role: Logger, keys: `name channel`, top: true, form: BeforeMessage},

	{role: Instance, keys: `kubernetes.podname kubernetes.pod.name k8s.pod.name podname service.instance.id service.node.name
		approleinstance cloudroleinstance revisioninstance replicaname dyno`},
	{role: Instance, keys: `pod.name pod`, unless: `caller`, tier: 1},
	{role: Instance, keys: `instance instanceid instancename replica`, top: true, tier: 1, form: Worded},
	{role: Instance, keys: `containername container.name containerid container.id labels.instanceid labels.instance stream.instance
		logstreamname logstream @logstream`, tier: 2},
	{role: Node, keys: `kubernetes.host kubernetes.nodename kubernetes.node.name kubernetes.podnodename k8s.node.name
		labels.compute.googleapis.com/resourcename labels.nodename stream.nodename host.name host.hostname`},
	{role: Node, keys: `nodename node.name hostname machinename computer meta.hostname logmeta.hostname properties.machinename syslog.hostname
		attributes.hostname labels.host stream.host labels.hostname stream.hostname attributes.host node`, top: true},
	{role: Node, keys: `host`, unless: `port ` + requestKeys, top: true, tier: 1},
	{role: Node, keys: `host`, unless: `port`, top: true, tier: 1, form: Undotted},
	{role: Version, keys: `service.version serviceversion appversion app.version dd.version servicecontext.version buildversion
		app.kubernetes.io/version labels.version k8spod/version`},
	{role: Version, keys: `version release`, unless: `shortmessage`, top: true},

	{role: Class, keys: `errorclass errclass errortype errtype errorkind errorname exceptionclass exceptiontype exceptionname
		exctype excclass outertype *.class *.classname *.exctype *.exceptionclass *.exceptiontype *.type *.kind *.name`},
	{role: MaybeClass, keys: `class`, needs: `method file line thread threadname jid`, top: true, form: Suffixed},
	{role: MaybeClass, keys: `class`, top: true},
	{role: MaybeClass, keys: `type kind`, unless: `apiversion timegenerated timegenerated[utc] sourcesystem`, top: true, form: Capitalised}, // those name a resource or a table
	{role: MaybeClass, keys: `name`, top: true, form: Suffixed},

	{role: Message, keys: `@m @mt`, needs: clef, tier: -1},
	{role: Message, keys: `record.message`, needs: `errorseverity`, tier: -1},
	{role: Message, keys: `shortmessage`, tier: -1, top: true},
	{role: Message, keys: `@message`, needs: `@level`, tier: -1},
	{role: Message, keys: `data`, needs: `event+tags+pid`, tier: -1, top: true},
	{role: Message, keys: `msg formattedmessage`},
	{role: Message, keys: `message @m renderedmessage shortmessage eventmessage rendereddescription`},
	{role: Message, keys: `note`, needs: `reason+apiversion regarding.kind`},
	{role: Message, keys: `@message @mt messagetemplate body body.stringvalue body.value`},
	{role: Message, keys: `event`},
	{role: Message, keys: `text m logmsg description summary event.original desc`, tier: 1},
	{role: Message, keys: `eventname event.action operationname operationname.value methodname`, unless: wrappedLines + ` logs+category`, tier: 1},
	{role: Message, keys: `data args`, needs: `categoryname tag`, tier: 1, top: true},
	{role: Message, keys: `type`, needs: `record.requestid record.initializationtype`, tier: 1, top: true},
	{role: Message, keys: `0`, needs: `loglevelname`, tier: 1},
	{role: Message, keys: `title reason action operation`, unless: `log textpayload raw line method`, tier: 2, top: true},
	{role: Line, keys: wrappedLines},
	{role: Line, keys: `logs`, needs: `containerappnames category`},
	{role: Line, keys: `operationname`, needs: wrappedLines, tier: 1},
	{role: Line, keys: `line`, top: true},

	{role: Error, keys: `*.message *.msg *.errmsg *.excvalue *.value *.exceptionmessage errormessage errmessage errormsg errmsg
		exceptionmessage excmessage excvalue outermessage status.message`},
	{role: Error, keys: `error err *.error *.reason *.description *.detail`},
	{role: Error, keys: `errors errorcode errcode *.code`, tier: 1, form: Worded},
	{role: Cause, keys: `*.cause.cause.cause.message *.cause.cause.message *.innerexception.innerexception.message *.previous.previous.message`},
	{role: Cause, keys: `*.cause.message *.innerexception.message *.previous.message *.inner.message *.original.message *.originalerror.message`, tier: 1},
	{role: Outcome, keys: `status outcome result resulttype resultsignature status.value grpc.code grpccode grpc.status`},
	{role: Outcome, keys: `success succeeded ok`, top: true, form: Truth},
	{role: Stack, keys: `*.stack *.stacktrace *.backtrace *.traceback stack stacktrace traceback backtrace errorstack errorverbose fullmessage`},
	{role: Stack, keys: `exception exc ex excinfo exctext @x throwable thrown`, form: OrError},

	{role: Trace, keys: `traceid trace.id dd.traceid @tr oteltraceid xb3traceid logging.googleapis.com/trace xraytraceid xamzntraceid`},
	{role: Trace, keys: `trace traceparent operationid`, form: Located},
	{role: Trace, keys: `correlationid requestid reqid xrequestid`, tier: 1},

	{role: Method, keys: `method`, under: exchanges},
	{role: Method, keys: `httpmethod requestmethod reqmethod verb httprequest.requestmethod clientrequestmethod csmethod`},
	{role: Path, keys: `path uri url originalurl`, under: exchanges},
	{role: Path, keys: `requestpath requesturi requesturl httppath httpurl http.target url.path url.original url.full http.urldetails.path
		httprequest.requesturl clientrequesturi csuristem`},
	{role: Path, keys: `route http.route endpoint resourcepath request`, tier: 1},
	{role: RequestLine, keys: `name`, needs: `resultcode`},
	{role: RequestLine, keys: `request requestline httprequest routekey route`},
	{role: Status, keys: `status statuscode`, under: exchanges},
	{role: Status, keys: `httpstatus httpstatuscode responsestatus responsecode downstreamstatus responsestatus.code edgeresponsestatus scstatus`},
	{role: Status, keys: `code response resultcode`, tier: 1, form: BesidePath},

	{role: Duration, keys: `durationms latencyms elapsedms tookms timems responsetimems requesttimems durms durationmillis durationmsec
		elapsedmillis elapsedmilliseconds timetakenms executiontimems processingtimems requestdurationms latencymillis
		metrics.durationms latencies.request responselatency`, under: exchanges, form: Millis},
	{role: Duration, keys: `durations durationsec durationsecs durationseconds latencys latencyseconds elapseds elapsedsec elapsedseconds
		requesttime rt`, under: exchanges, form: Seconds},
	{role: Duration, keys: `durationus latencyus elapsedus tookus durationmicros requesttimeus responsetimeus`, under: exchanges, form: Micros},
	{role: Duration, keys: `durationns latencyns elapsedns durationnanos event.duration`, under: exchanges, form: Nanoseconds},
	{role: Duration, keys: `duration`, needs: `downstreamstatus ddsource`, form: Nanoseconds},
	{role: Duration, keys: `timetaken`, needs: `xedgelocation xedgerequestid`, form: Seconds},
	{role: Duration, keys: `elapsed`, needs: `jid`, form: Seconds},
	{role: Duration, keys: `latency`, needs: `latencyhuman`, form: Nanoseconds},
	{role: Duration, keys: `duration latency elapsed took`, needs: `caller request.proto`, form: SecondsIfFraction},
	{role: Duration, keys: `duration latency elapsed took dur responsetime timetaken elapsedtime requestduration`, under: exchanges},
	{role: Duration, keys: `service`, needs: `dyno`},
	{role: Duration, keys: `upstreamresponsetime urt`, tier: 1, form: Seconds},

	{role: Peer, keys: `upstream upstreamaddr upstreamhost upstreamaddress upstreamname upstreamservice upstream.address peer.service
		serviceaddr serviceurl serviceurl.host`},
	{role: Peer, keys: `backend backendname upstreamcluster proxyupstreamname`, needs: `status statuscode responsecode`, tier: 1},
	{role: Peer, keys: `servicename service.name`, needs: callsServices, tier: 1},
	{role: Peer, keys: `*.address *.hostname *.host *.cause.address *.cause.hostname peer dependency downstream backend targetservice targethost
		remoteservice db.host dbhost server.address net.peer.name`, tier: 2, form: OnFailure},
	{role: Peer, keys: `host`, needs: `port`, tier: 3, form: OnFailure},
	{role: Peer, keys: `target addr address server endpoint broker *.config.url *.url`, tier: 3, form: Addressed},
	{role: Peer, keys: `url`, unless: `status statuscode`, tier: 3, form: Addressed},
	{role: PeerPort, keys: `*.port *.cause.port port db.port dbport server.port net.peer.port`},

	{role: Partial, keys: `p logtag partialmessage containerpartialmessage`},
	{role: LastPart, keys: `partiallast`},
	{role: Source, keys: `stream logstreamname logstream @logstream containerid containername kubernetes.podname kubernetes.containername
		pod podname syslogidentifier hostname host log.file.path filename`},
	{role: List, keys: `attributes resource fields exception exceptions exception.values errors error err kvlistvalue.values`},
	{role: Columns, keys: `columns schema`, top: true},
	{role: Batch, keys: `resourcelogs scopelogs instrumentationlibrarylogs logrecords events logevents records hits.hits entries
		streams values data data.result results logs items messages lines tables value rows datarows`, top: true},
}
