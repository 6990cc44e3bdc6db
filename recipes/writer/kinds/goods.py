"""What packets hold."""

# Containers, goods, varieties, a picture, sizes. After "=" come the words printed on foreign packs.
GOODS = """carton|carton|bottle;milk=Vollmilch|Lait Entier|Leche Entera|Halfvolle Melk|Lantmjölk|Mleko;whole|skim|low-fat|organic;🐄;liquid
carton;milk=Frischmilch|Latte Fresco|Letmælk|Minimjölk|Lettmelk|Kevytmaito;fresh|semi-skimmed|lactose-free;🥛;liquid
carton|bottle;orange juice=Orangensaft|Jus d'Orange|Zumo de Naranja|Appelsinjuice;fresh|with pulp|organic;🍊;liquid
carton|bottle;apple juice=Apfelsaft|Jus de Pomme|Appelsap|Äppelmust;cloudy|pressed|organic;🍎;liquid
carton;juice=Fruchtsaft|Succo|Sok|Mehu;tropical|mango|pineapple|breakfast;🥭;liquid
carton;oat drink=Haferdrink|Avoine|Havredrik|Avena;original|unsweetened|barista;🌾;liquid
carton;soy drink=Sojadrink|Soja|Soia;unsweetened|vanilla|light;🌱;liquid
carton|tub;yogurt=Yaourt|Erdbeerjoghurt|Yogur Fresa|Jogurtti;strawberry|low-fat strawberry;🍓;weight
carton|tub;yogurt=Naturjoghurt|Yaourt Nature|Drikkeyoghurt|Jogurt;plain|vanilla|Greek|natural;🥛;weight
tub|carton;cream=Schlagsahne|Crème Fraîche|Nata|Vispgrädde|Slagroom|Fløde;whipping|sour|double;🐄;weight
tub|box;butter=Beurre|Burro|Smør|Mantequilla;salted|unsalted;🧈;weight
tub;ice cream=Helado|Gelato|Glace;vanilla|mint|caramel|coffee;🍨;liquid
bottle;olive oil=Aceite de Oliva|Olivenöl;extra virgin|light|organic;🫒;liquid
bottle;water=Acqua|Eau Minérale|Agua;sparkling|still|spring|mineral;💧;liquid
bottle;shampoo;volumizing|daily|herbal|anti-dandruff;🌿;liquid
bottle;soap=Savon|Seife;lemon|liquid|hand;🍋;liquid
bottle;wine=Vino Rosso|Rotwein;dry red|reserve;🍇;liquid
bottle|jar;sauce=Salsa|Sugo;smoky|hot|habanero;🌶;weight
can|bottle;soda;cherry|diet cherry;🍒;drink
can|bottle;beer=Cerveza|Weissbier|Birra;wheat|amber|craft|light;🌾;drink
can|carton;soup=Soupe|Suppe|Sopa;tomato|creamy tomato;🍅;weight
can;tuna=Tonno|Atún;chunk light|smoked|albacore;🐟;weight
can|jar;beans=Bohnen|Fagioli;baked|black|kidney;🥫;weight
can|bag|box;pet food;chicken|salmon|senior;🐈;weight
jar;peanut butter=Pindakaas;crunchy|smooth|unsalted;🥜;weight
jar;honey=Miel|Honig;clover|wildflower|raw;🐝;weight
jar;jam=Confiture|Marmellata;blueberry|wild blueberry;🫐;weight
jar;pickles=Gurken|Cornichons;dill|sweet|spicy;🥒;weight
jar|bag;coffee=Kaffee|Caffè|Koffie;dark roast|decaf|ground|instant;☕;weight
box;tea=Kräutertee|Thé Vert;green|mint|chamomile|jasmine;🍃;bags
box;cereal;honey oat|bran|multigrain|cinnamon;🥣;weight
box|bag;cookies=Biscotti|Kekse|Galletas;chocolate chip|oatmeal|butter;🍪;weight
box|bag;rice=Arroz|Riso;basmati|long grain|jasmine;🍚;weight
box|bag;pasta=Nudeln|Pâtes;whole wheat|egg|gluten-free;🍝;weight
bag;potato chips;sea salt|barbecue|paprika;🥔;weight
box|bottle;laundry detergent=Waschmittel;unscented|lavender|concentrated;👕;weight
box;ibuprofen;200 mg|400 mg;;tablets
box;paracetamol;250 mg|500 mg;;tablets
box|jar;vitamin C;500 mg|1000 mg|chewable;;tablets
box;allergy relief;non-drowsy|24-hour;;tablets"""  # noqa: E501
SIZES = {
    "liquid": "1 liter|500 ml|750 ml|1.5 L|1 L|32 fl oz|250 ml",
    "drink": "330 ml|12 fl oz|500 ml|355 ml",
    "weight": "400 g|250 g|500 g|12 oz|16 oz|340 g|1 kg|175 g",
    "bags": "20 bags|40 bags|25 bags",
    "tablets": "16 tablets|24 tablets|30 capsules|60 tablets",
}
SMALL_PRINT = """Since 1921|New look|Quality guaranteed|Recycle me|See back for details|Trusted for generations
Best value|Store in a cool place|Family favorite|Nouveau|Premium quality|Neu|Open here|Calidad superior|Simply good
Aus unserer Region|Fabriqué en France|Ohne Gentechnik|Fra danske gårde|Sin gluten|100% natural|Rich in fiber"""
STAMPS = "Best before|Use by|MHD|Lot|Exp|Mindst holdbar til|Consumir antes"
